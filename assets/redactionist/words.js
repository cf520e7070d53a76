// A text of word buttons, marked `data-words`, is one tab stop. Arrow keys move within it.
(() => {
  const middle = (word) => {
    const box = word.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2, height: box.height };
  };

  function onNextLine(from, candidates) {
    const here = middle(from);
    const others = candidates
      .map((word) => ({ word, ...middle(word) }))
      .filter(({ y }) => Math.abs(y - here.y) > here.height / 2);
    const line = others.filter(({ y }) => Math.abs(y - others[0].y) < here.height / 2);
    return line.sort((a, b) => Math.abs(a.x - here.x) - Math.abs(b.x - here.x))[0]?.word;
  }

  document.addEventListener("keydown", (event) => {
    const text = event.target.closest("[data-words]");
    if (!text || event.altKey || event.ctrlKey || event.metaKey) return;
    const words = [...text.querySelectorAll("button:enabled")];
    const at = words.indexOf(event.target);
    const find = {
      ArrowLeft: () => words[at - 1],
      ArrowRight: () => words[at + 1],
      ArrowUp: () => onNextLine(event.target, words.slice(0, at).reverse()),
      ArrowDown: () => onNextLine(event.target, words.slice(at + 1)),
      Home: () => words[0],
      End: () => words.at(-1),
    }[event.key];
    if (!find) return;
    event.preventDefault();
    find()?.focus();
  });

  document.addEventListener("focusin", ({ target }) => {
    const text = target.closest("[data-words]");
    if (!text || !target.matches("button")) return;
    for (const word of text.querySelectorAll('[tabindex="0"]')) word.tabIndex = -1;
    target.tabIndex = 0;
  });
})();

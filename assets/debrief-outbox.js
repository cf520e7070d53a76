// Notes on their way to the server. Each is kept in this browser until the server has it, so a
// dropped connection, a reload or a closed window loses nothing.
(() => {
  const PREFIX = "eraca-note ";
  const SAVE_MILLISECONDS = 300;
  const RETRY_MILLISECONDS = 1500;
  const waiting = new Map();
  let timer, sending = false, stored = true;

  const report = (text, trouble = false) =>
    dispatchEvent(new CustomEvent("eraca:notes", { detail: { text, trouble } }));

  function later(milliseconds) {
    timer ??= setTimeout(flush, milliseconds);
  }

  function forget(key, entry) {
    if (waiting.get(key) === entry) waiting.delete(key);
    if (localStorage.getItem(key) === JSON.stringify(entry)) localStorage.removeItem(key);
  }

  async function flush() {
    timer = clearTimeout(timer);
    if (sending) return;
    sending = true;
    let failure;
    for (const [key, entry] of [...waiting]) {
      const { url, began, note } = entry;
      try {
        await eracaAsk(url, { ...note, age: (Date.now() - began) / 1000 });
        forget(key, entry);
      } catch (error) {
        if (error.status === 410) forget(key, entry); // the participant has withdrawn
        else failure = error;
      }
    }
    sending = false;
    const kept = stored ? "Your notes are kept in this browser" : "Keep this window open: your notes are here";
    if (failure) report(`${failure.message} ${kept}, and will be saved when they can be.`, true);
    else if (!waiting.size) report("Saved");
    if (waiting.size) later(failure ? RETRY_MILLISECONDS : SAVE_MILLISECONDS);
  }

  window.eracaOutbox = {
    // `entry` is {url, user, began, note}.
    put(entry) {
      const key = `${PREFIX}${entry.note.id} ${entry.note.writer}`;
      if (!waiting.size) report("Saving…");
      waiting.set(key, entry);
      try {
        localStorage.setItem(key, JSON.stringify(entry));
      } catch {
        stored = false;
      }
      later(SAVE_MILLISECONDS);
    },

    // Takes up what an earlier visit of this user left, and lists all that is unsaved.
    resume(user) {
      for (const key of Object.keys(localStorage)) {
        if (!key.startsWith(PREFIX) || waiting.has(key)) continue;
        const entry = JSON.parse(localStorage.getItem(key));
        if (entry.user === user) waiting.set(key, entry);
      }
      if (waiting.size) later(0);
      return [...waiting.values()];
    },
  };

  // A note typed just now would otherwise wait for the next visit.
  addEventListener("pagehide", () => {
    for (const { url, began, note } of waiting.values()) {
      eracaAsk(url, { ...note, age: (Date.now() - began) / 1000 }, { keepalive: true }).catch(() => {});
    }
  });
  addEventListener("beforeunload", (event) => waiting.size && !stored && event.preventDefault());
})();

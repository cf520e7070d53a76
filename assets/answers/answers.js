// A questionnaire is small, so its file goes in the action's own fields.
(() => {
  let file = null;

  const encoded = (chosen) =>
    new Promise((resolve, reject) => {
      const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",").at(-1)), onerror: reject });
      reader.readAsDataURL(chosen);
    });

  // The form is sent again once its file has been read.
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (file || !form.matches(".answers-upload")) return;
    event.preventDefault();
    event.stopPropagation();
    const [chosen] = form.querySelector("[type=file]").files;
    try {
      file = { name: chosen.name, content: await encoded(chosen) };
      form.requestSubmit();
    } catch {
      form.querySelector("[role=alert]").textContent = "That file has changed or moved. Choose it again.";
    }
    file = null;
  }, true);

  document.addEventListener("eraca:post", ({ detail }) => {
    if (detail.control.matches(".answers-upload")) Object.assign(detail.body, file);
  });
})();

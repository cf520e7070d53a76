// Measuring on the Data tab runs as an import does: on the server, while the page asks how far it is.
(() => {
  const POLL_MS = 400;
  const form = () => document.querySelector(".data-measuring form");
  let running = null; // its study, and the way to ask about it

  // The form may have been left or drawn afresh since the last time.
  function show(status) {
    if (!form() || running.study !== eraca.get("study")) return;
    form().querySelector("[data-progress]").hidden = !status;
    form().querySelector("fieldset").disabled = Boolean(status);
    form().querySelector("progress").value = status?.done ?? 0;
    form().querySelector("[data-progress] span").textContent = status?.message ?? "";
  }

  async function follow() {
    let status = { state: "running", done: 0, message: "Starting" };
    while (status.state === "running") {
      show(status);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      // With no connection the work goes on, so the page keeps asking.
      status = await running.ask("status").catch((error) => (error.status === 0 ? { ...status, message: error.message } : error));
    }
    return status;
  }

  document.addEventListener("eraca:posted", async ({ detail: { control, answer } }) => {
    if (!control.matches(".data-measuring form")) return;
    const ask = (what) => eracaAsk(`import/${what}`, {}, { headers: { "X-Upload": answer.token } });
    running = { study: answer.study, ask };
    const { state, message } = await follow();
    show(null);
    if (state === "done" && form()) eraca.reopen();
    eracaToast(message, { role: ["done", "cancelled"].includes(state) ? "status" : "alert" });
    ask("discard").catch(() => {});
  });

  document.addEventListener("click", ({ target }) => {
    if (target.matches?.(".data-measuring [data-progress] button")) running.ask("cancel").catch((error) => eracaToast(error.message));
  });
})();

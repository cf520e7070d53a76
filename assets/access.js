// Dash says nothing when a callback gets no answer, so an old plot would pass for the new one.
(() => {
  let said;
  const { classList } = document.documentElement;

  function tell(message, button) {
    if (said === message) return;
    said = message;
    eracaToast(message, { cause: "connection", ...(button && { button, onclick: () => location.reload() }) });
  }

  function recovered() {
    if (!said) return;
    said = null;
    eracaClearToasts("connection");
    if (classList.contains("is-behind")) eraca.catchUp();
    classList.remove("is-behind");
  }

  // `isBehind` says that the page now shows something other than what was chosen.
  function failed(status, { isBehind }) {
    if (status === 413) return eracaToast("That was too much to send.", { cause: "fault" });
    if (isBehind) classList.add("is-behind");
    if (status === 401) tell("You are signed out, so nothing more is shown or saved.", "Sign in");
    else if (status === 403) tell("This page is out of date.", "Reload");
    else tell("The server is not answering. The page will catch up when it does.");
  }

  window.eracaConnection = { failed, recovered };

  // Dash's callback_resolved hook. A refusal's error is the response, and a lost connection's is a
  // plain Error. A ReferenceError means that the callback's page was left before it was sent.
  window.eracaCallbackResolved = (callback, { error }) => {
    if (callback.clientside_function || error instanceof ReferenceError) return;
    const isPoll = callback.inputs.every(({ property }) => property === "n_intervals");
    error ? failed(error.status, { isBehind: !isPoll }) : recovered();
  };
})();

// Dash says nothing when a callback gets no answer, so a lost change would pass for a saved one.
(() => {
  let banner, missedAction;

  function tell(message, action = "Dismiss") {
    if (banner?.dataset.message === message) return;
    banner?.remove();
    banner = Object.assign(document.createElement("div"), { className: "toast" });
    banner.dataset.message = message;
    const button = Object.assign(document.createElement("button"), { className: "link", textContent: action });
    button.onclick = () => (action === "Dismiss" ? banner.remove() : location.reload());
    banner.appendChild(Object.assign(document.createElement("p"), { role: "alert" })).append(message, button);
    document.body.append(banner);
  }

  function recovered() {
    if (missedAction) tell("The server is answering again. Check your last change: it may not have been saved.");
    else if (banner?.dataset.passing) banner.remove();
    if (!banner?.isConnected) banner = null;
    missedAction = false;
  }

  function failed(status, { inputs }) {
    missedAction ||= inputs.some(({ property }) => property !== "n_intervals");
    if (status === 401) tell("You are signed out, so nothing more is shown or saved.", "Sign in");
    else if (status === 403) tell("This page is out of date.", "Reload");
    else if (status === 413) tell("That was too much to send, so it was not saved.");
    else tell("The server is not answering, so changes are not being saved.");
    banner.dataset.passing = true;
  }

  // Dash's callback_resolved hook. A refusal's error is the response, and a lost connection's is a
  // plain Error. A ReferenceError means that the callback's page was left before it was sent.
  window.eracaCallbackResolved = (callback, { error }) => {
    if (callback.clientside_function || error instanceof ReferenceError) return;
    error ? failed(error.status, callback) : recovered();
  };
})();

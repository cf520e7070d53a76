// One JSON request: a POST if it has a body. A failure's `message` is fit to show, and its
// `status` is 0 when no answer came.
window.eracaAsk = async (url, body, { headers, ...options } = {}) => {
  const fail = (message, status) => Promise.reject(Object.assign(new Error(message), { status }));
  const lost = () => fail("The connection is lost.", 0);
  const response = await fetch(url, {
    headers: { "Content-Type": "application/json", ...window.eracaCsrf(), ...headers },
    signal: AbortSignal.timeout(20_000),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    ...options,
  }).catch(lost);
  if (response.ok) return response.status === 204 ? null : response.json().catch(lost);
  const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
  return fail(ours ? (await response.text()).trim() : `The server answered ${response.status}.`, response.status);
};

// The fragment of the link that this tab was last given. It leaves the address at once, and the
// tab keeps only the latest, so that Back cannot lead to the person who had the device before.
window.eracaLink = () => {
  const SLOT = "eraca-link";
  const given = location.hash.slice(1);
  // False if the browser forbids storage: a reload then needs the link again.
  function keep() {
    try {
      sessionStorage.setItem(SLOT, location.hash.slice(1));
      return true;
    } catch {
      return false;
    }
  }
  const dropFragment = () => history.replaceState(null, "", location.pathname + location.search);
  function startAgain() {
    document.body.style.display = "none";
    location.reload();
  }
  addEventListener("hashchange", () => {
    if (location.hash && keep()) dropFragment();
    startAgain();
  });
  // Back may bring a whole page out of the browser's memory.
  addEventListener("pagehide", () => (document.body.style.display = "none"));
  addEventListener("pageshow", ({ persisted }) => persisted && startAgain());
  if (given) {
    keep();
    dropFragment();
    return given;
  }
  try {
    return sessionStorage.getItem(SLOT) ?? "";
  } catch {
    return "";
  }
};

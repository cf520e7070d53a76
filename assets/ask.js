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

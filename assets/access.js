// Headers that a page's own POST needs when login is on. Dash adds them to callbacks itself.
window.eracaCsrf = () => {
  const token = document.cookie.match(/(?:^|; )_csrf_token=([^;]+)/);
  return token ? { "X-CSRFToken": token[1] } : {};
};

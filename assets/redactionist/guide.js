// The demo's guide shows until it is put away, and the header's button brings it back.
document.documentElement.dataset.guideIs = localStorage.guide ?? "";
document.addEventListener("click", ({ target }) => {
  const state = target.dataset?.guide;
  if (state === undefined) return;
  document.documentElement.dataset.guideIs = localStorage.guide = state;
  document.querySelector(`[data-guide]:not([data-guide="${state}"])`).focus();
});

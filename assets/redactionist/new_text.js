// The New text page keeps its text and corrected tags until they have become a study.
(() => {
  const unsaved = () => eracaKept("eraca-new-text");

  (window.dash_clientside ??= {}).newText = {
    restore() {
      const { source = "", draft } = unsaved().get() ?? {};
      return [source, draft ? { ...draft, shown: null } : null];
    },
    keep: (source, draft) => unsaved().set({ source, draft: draft ?? unsaved().get()?.draft }),
  };

  document.addEventListener("eraca:posted", ({ detail }) => detail.control.dataset.post === "new-text" && unsaved().set(null));
})();

// Keeps a debrief view and the server in step. One request at a time, so none overtakes another.
(() => {
  const POLL_MILLISECONDS = 200;
  const RETRY_MILLISECONDS = 1000;
  const FOR_GOOD = [401, 403, 410];
  const NOTHING_TO_SHOW = 409;

  // `ask(route, fields, body)` makes a request. `opening` is the first change to send, if any.
  // It gives the refusal that ended it, if one did.
  async function follow(view, ask, { opening = null, onDeck, writes = true }) {
    // Another window of this browser hears at once, even while its timers are slowed.
    const nudges = new BroadcastChannel("eraca-debrief");
    let pending = opening, seen = "", nudged = false, wake = () => {};
    nudges.onmessage = () => {
      nudged = true;
      wake();
    };
    view.addEventListener("scenechange", ({ detail: { example, ...patch } }) => {
      if (!writes) return;
      pending = { ...pending, ...patch, ...(example !== undefined && { example: example?.row ?? -1 }) };
      wake();
    });

    while (view.isConnected) {
      const patch = pending;
      [pending, nudged] = [null, false];
      let pause = POLL_MILLISECONDS;
      try {
        const answer = await ask("scene", { version: view.deck?.version ?? "", seen: patch ? "" : seen }, patch);
        if (patch) nudges.postMessage(null);
        if (answer?.deck) {
          pending = null;
          view.load(answer.deck, answer.scene);
          onDeck(answer);
        } else if (answer && !pending) view.show(answer.scene);
        seen = answer?.seen ?? seen;
        view.notice("");
        if (pending || nudged) continue;
      } catch (error) {
        if (FOR_GOOD.includes(error.status)) {
          view.close(error.message);
          nudges.close();
          return error;
        }
        if (error.status === NOTHING_TO_SHOW) view.unload();
        pending = patch ? { ...patch, ...pending } : pending;
        pause = RETRY_MILLISECONDS;
        view.notice(error.status ? error.message : `${error.message} Trying again…`);
      }
      await new Promise((resolve) => setTimeout((wake = resolve), pause));
    }
    nudges.close();
  }

  // Gives the view its questions, unless it has moved on to another deck meanwhile.
  async function fetchQuestions(view, ask) {
    const deck = view.deck;
    while (view.isConnected && view.deck === deck) {
      const questions = await ask().catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS)));
      if (questions && view.deck === deck) return view.offer(questions);
    }
  }

  window.eracaDebrief = { follow, fetchQuestions };

  const view = document.querySelector(".debrief-screen debrief-view");
  if (view) {
    const fragment = eracaLink();
    const presenting = new URLSearchParams(fragment).has("person");
    const ask = (route, fields, body) => {
      const query = new URLSearchParams(fields);
      if (presenting) return eracaAsk(`debrief/room/${route}?${fragment}&${query}`, body);
      return eracaAsk(`debrief/${route}?${query}`, body, { headers: { "X-Eraca-Link": fragment } });
    };
    // A screen opens with nothing revealed, but keeps its place when it is reloaded.
    const afresh = !history.state;
    history.replaceState("opened", "");
    follow(view, ask, {
      opening: { afresh },
      onDeck: () => presenting && fetchQuestions(view, () => ask("questions")),
    });
  }
})();

// A control that is disabled or removed takes the keyboard's place with it. This gives it back: to
// the control once it works again, or else to what opened its dialog, its card or the heading.

export function keepFocus() {
  let control, opener, card, isLost;
  addEventListener("focusin", ({ target }) => {
    [control, isLost] = [target, false];
    if (!target.closest("dialog")) [opener, card] = [target, target.closest(".card")];
  });
  addEventListener("pointerdown", () => (control = null), true);
  new MutationObserver(() => {
    // The body also has the focus for a moment during any Tab, which must be left to finish.
    isLost ||= control?.disabled || control?.isConnected === false;
    if (!control || !isLost || document.activeElement !== document.body) return;
    const place = [control, opener, card, document.querySelector("h1")].find((one) => one?.isConnected);
    place?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}

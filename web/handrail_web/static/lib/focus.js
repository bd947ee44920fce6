// A control that is disabled or removed takes the keyboard's place with it. This gives it back: to
// the control once it works again, or else to the nearest card or the page's heading.

export function keepFocus() {
  let control, card;
  addEventListener("focusin", ({ target }) => {
    control = target;
    card = target.closest(".card");
  });
  addEventListener("pointerdown", () => (control = null), true);
  new MutationObserver(() => {
    if (!control || document.activeElement !== document.body) return;
    if (control.isConnected && control.disabled) return;
    const place = [control, card, document.querySelector("h1")].find((one) => one?.isConnected);
    place?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}

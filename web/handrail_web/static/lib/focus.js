// A control that is disabled or removed takes the keyboard's place with it. This gives it back: to
// the control once it works again, or else to the nearest thing that is left.

export function keepFocus() {
  let control, nearby = [], isLost;
  addEventListener("focusin", ({ target }) => {
    [control, isLost] = [target, false];
    if (target.closest("dialog")) return;
    const item = target.closest("article, li");
    const items = [item, item?.nextElementSibling, item?.previousElementSibling].filter((one) => one?.matches("article, li"));
    nearby = [target, ...items, target.closest(".card")];
  });
  addEventListener("pointerdown", () => (control = null), true);
  new MutationObserver(() => {
    // The body also has the focus for a moment during any Tab, which must be left to finish.
    isLost ||= control?.disabled || control?.isConnected === false;
    if (!control || !isLost || document.activeElement !== document.body) return;
    const place = [control, ...nearby, document.querySelector("h1")].find((one) => one?.isConnected);
    if (place?.matches("article, li, .card")) place.tabIndex = -1;
    place?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}

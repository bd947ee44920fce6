// Under LANG=C.UTF-8, WebKitGTK reports the language "C", and uPlot throws while loading.
try {
  Intl.getCanonicalLocales(navigator.language);
} catch {
  Object.defineProperty(navigator, "language", { value: "en-US" });
}

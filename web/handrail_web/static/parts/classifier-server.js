// The fields of a System One server, and the search for one on this machine.
import { html, useLayoutEffect } from "../lib/ui.js";
import { useAction, useCancellablePost } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { Notice, Problem } from "./basics.js";
import { Cancel, Field, Segmented } from "./controls.js";
import { keyWords } from "./setting.js";

const PLACES = { here: "This machine", elsewhere: "Another machine" };

function parsed(address) {
  try {
    return new URL(address);
  } catch {
    return {};
  }
}

const isHere = (address) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(parsed(address).hostname);

export const isStored = (form, saved) =>
  saved.api_key === "{stored}" && parsed(form.base_url).origin === parsed(saved.base_url || form.base_url).origin;

export function startingForm(provider, saved, providers) {
  const preset = providers[provider] ?? {};
  const kept = provider === saved.provider ? saved : {};
  return {
    provider,
    base_url: kept.base_url || preset.base_url || "",
    model: kept.model || preset.model || "",
    api_key: kept.api_key?.startsWith("{env:") ? kept.api_key : "",
    fallback_model: kept.fallback_model ?? "",
    debug_log: saved.debug_log,
    folder: "",
  };
}

export function ServerFields({ form, saved, facts, change, request }) {
  const preset = facts.providers[form.provider];
  const { result: models, ...listing } = useAction();
  const [post, cancel] = useCancellablePost();
  useLayoutEffect(() => cancel, [form.base_url, form.api_key]);
  const bound = (name) => ({ value: form[name], onInput: (event) => change({ [name]: event.target.value }) });
  const host = parsed(form.base_url).hostname;
  const setAddress = (address) => {
    const isSavedKey = form.api_key === saved.api_key && parsed(address).origin !== parsed(saved.base_url).origin;
    change({ base_url: address, ...(isSavedKey && { api_key: "" }) });
  };
  const listModels = () =>
    listing.run(async () => {
      const names = await post("classifier/models", request());
      if (!form.model && names.length > 0) change({ model: names[0] });
      return names;
    });
  return html`
    ${preset.since && html`
      <div class="row">
        <${Segmented} label="Where it runs" options=${PLACES} value=${isHere(form.base_url) ? "here" : "elsewhere"}
          onChange=${(place) => setAddress(place === "here" ? preset.base_url : "")} />
        <span class="muted">${preset.title} ${preset.since} or later, with a decision model.</span>
      </div>
    `}
    <div class="fields">
      <${Field} label="Classifier address" required value=${form.base_url} onInput=${(event) => setAddress(event.target.value)}
        placeholder=${preset.base_url.replace("127.0.0.1", "other-machine") || "https://host/v1"} hint="It usually ends in /v1." />
      <${Field} label="Classifier key" ...${bound("api_key")} type=${form.api_key.startsWith("{env:") ? "text" : "password"}
        ...${keyWords(isStored(form, saved), preset.key_variable)} />
      <${Field} label="Decision model" suggestions=${models} ...${bound("model")}
        hint=${html`<button type="button" class="quiet inline" onClick=${listing.busy ? cancel : listModels}>
          ${listing.busy ? "Cancel the listing" : "List the server’s models"}
        </button>`} />
      <${Field} label="Fallback model" suggestions=${models} ...${bound("fallback_model")} placeholder="Optional"
        hint="Asked when the first fails or is slow." />
      <${Field} label="Debug log" ...${bound("debug_log")} placeholder="Optional" hint="A file for each scrubbed request and its answers." />
    </div>
    ${models && html`<p class="muted" role="status">${describe(models.slice(0, 12), models.length)}</p>`}
    <${Problem} text=${listing.error} />
    ${host && !isHere(form.base_url) && html`<${Notice} tone="warning"><strong>${host}</strong> ${facts.will_see}<//>`}
  `;
}

const describe = (names, count = names.length) =>
  count ? `${counted(count, "model")}: ${names.join(", ")}${count > names.length ? ", …" : ""}` : "No decision model is listed.";

/** The child is the field that the button stands beside. */
export function LocalSearch({ providers, onPick, children }) {
  const { result: found, ...search } = useAction();
  const [post, cancel] = useCancellablePost();
  const pick = ({ provider, base_url, models }) => {
    onPick(provider, { base_url, api_key: "", ...(models.length > 0 && { model: models[0] }) });
    search.clear();
  };
  return html`
    <div class="inline-form">
      ${children}
      <button type="button" disabled=${search.busy} onClick=${() => search.run(() => post("classifier/search"))}>
        Look for servers on this machine
      </button>
      <${Cancel} of=${search} onClick=${cancel} />
    </div>
    ${found?.length === 0 && html`<${Notice}>None found. Start one, or give its address.<//>`}
    <ul class="list boxed found">
      ${found?.map(
        (server) => html`
          <li class="setting">
            <div>
              <div class="entry"><strong>${providers[server.provider].title}</strong><code>${server.base_url}</code></div>
              <p class="muted">${describe(server.models.slice(0, 5), server.models.length)}</p>
            </div>
            <button type="button" aria-label="Choose ${server.base_url}" onClick=${() => pick(server)}>Choose</button>
          </li>
        `,
      )}
    </ul>
    <${Problem} text=${search.error} />
  `;
}

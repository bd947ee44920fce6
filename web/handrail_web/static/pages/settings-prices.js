// The price table, and the user's own prices.
import { html } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { counted, dateAndTime, joined, rate } from "../lib/format.js";
import { Card, Notice, Problem } from "../parts/basics.js";
import { Field, submitting } from "../parts/controls.js";
import { Removable, SettingSwitch, useSetting, without } from "../parts/setting.js";

const RATES = { input: "Input", output: "Output", cache_read: "Cache read", cache_write: "Cache write" };

export function Prices({ prices, refresh_prices, wanted }) {
  const { table, unpriced = [], warnings = {} } = useApi("prices").data ?? {};
  return html`
    <${Table} ...${table} daily=${refresh_prices} />
    <${Own} key=${wanted} prices=${prices} unpriced=${unpriced} warnings=${warnings} wanted=${wanted} />
  `;
}

function Table({ refreshed_at, models, problem, daily }) {
  const action = useAction();
  return html`
    <${Card} title="Price table" about="Refresh it to price a new model. That downloads the public genai-prices table, and sends nothing of yours.">
      <div class="setting">
        <span role="status">
          ${refreshed_at ? `${counted(models, "model")}, refreshed ${dateAndTime(refreshed_at)}` : "As it came with this version"}
        </span>
        <button disabled=${action.busy} onClick=${() => action.run(() => post("prices/refresh"))}>
          ${action.busy ? "Refreshing…" : "Refresh prices"}
        </button>
      </div>
      <${Problem} text=${action.error || problem} />
      <${SettingSwitch} name="history.refresh_prices" label="Refresh daily" hint="While Handrail runs." on=${daily} />
    <//>
  `;
}

function Own({ prices, unpriced, warnings, wanted }) {
  const [set, problem] = useSetting("history.prices");
  const action = useAction();
  const rates = (price) => joined(...Object.keys(RATES).map((name) => price[name] !== null && `${RATES[name]} ${rate(price[name])}`));
  function add({ model, ...given }, form) {
    const numbers = Object.entries(given).filter(([, text]) => text).map(([name, text]) => [name, Number(text)]);
    action.run(() => post("prices", { model, ...Object.fromEntries(numbers) }).then(() => form.reset()));
  }
  return html`
    <${Card} title="Your own prices"
      about="In dollars per million tokens. They apply to past requests too. A blank cache rate keeps the table’s. ${unpriced.length > 0 ? `Unpriced now: ${unpriced.join(", ")}.` : ""}">
      <${Removable} items=${prices} name=${(price) => price.model} note=${rates} onRemove=${(price) => set(without(prices, price))} />
      ${Object.entries(warnings).map(([model, text]) => html`<${Notice} tone="warning"><code>${model}</code>: ${text}<//>`)}
      <form class="inline-form" ref=${wanted ? beginWithRates : undefined} onSubmit=${submitting(add)}>
        <${Field} label="Model name" name="model" required suggestions=${unpriced} defaultValue=${wanted} />
        ${Object.entries(RATES).map(
          ([name, label]) => html`
            <${Field} label=${label} name=${name} type="number" min="0" step="any" required=${!name.startsWith("cache")} />
          `,
        )}
        <button>Add price</button>
      </form>
      <${Problem} text=${action.error} />
      ${problem}
    <//>
  `;
}

const beginWithRates = (form) => form && requestAnimationFrame(() => form.elements.input.focus());

// The wizard's last step: two optional models, each set up on a screen of its own.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { go } from "../lib/route.js";
import { Card, Lead, Loaded, Notice, Page, Problem, Prose } from "../parts/basics.js";
import { ClassifierStep } from "../parts/classifier.js";
import { ModelForm } from "../parts/model-form.js";
import { PayloadPreview } from "../parts/payload.js";

export function Models({ address, screen, next, back }) {
  const leave = () => go(address);
  const results = [useApi("settings"), useApi("classifier")];
  if (screen === "classifier") return html`<${ClassifierStep} onLeave=${leave} />`;
  if (screen === "reflection") return html`<${Reflection} onLeave=${leave} />`;
  const offer = (name, title, inUse, text) => html`
    <li class="setting">
      <${Lead} icon=${inUse ? "good" : "waiting"} tone=${inUse ? "good" : "muted"} title=${title}>${inUse ? `In use: ${inUse}.` : text}<//>
      <button aria-label="${inUse ? "Change" : "Set up"}: ${title}" onClick=${() => go(`${address}/${name}`)}>${inUse ? "Change…" : "Set up…"}</button>
    </li>
  `;
  return html`
    <${Page} title="Add a model, if you like">
      <p class="muted">Rewind, the guard, search and reports work without one. You can also do this later, in Settings.</p>
      <${Card}>
        <${Loaded} from=${results}>
          ${({ values }, { installed }) => html`
            <ul class="list">
              ${offer("reflection", "A review of your work", values.reflection.model,
                "A model reads a few recent tasks, and names up to three things to change. It can be an agent that you already use. You see what is sent first.")}
              ${offer("classifier", "Quick judgements while you work", values.classifier.model || (installed && "the built-in model"),
                "A small model, the classifier, judges how hard each prompt is and which of your skills fit it. The built-in one runs on this machine.")}
            </ul>
          `}
        <//>
      <//>
      <div class="row end">${back}<button class="primary" onClick=${next}>Finish</button></div>
    <//>
  `;
}

function Reflection({ onLeave }) {
  const [saved, setSaved] = useState();
  const settings = useApi("settings");
  const action = useAction();
  const decide = (daily) => action.run(() => post("settings", { "reflection.auto": daily }).then(onLeave));
  if (saved) {
    return html`
      <${Page} key="payload" title="This is what would be sent">
        ${saved.note && html`<${Notice} tone="warning"><p><${Prose} text=${saved.note} /></p><//>`}
        <${PayloadPreview} />
        <p>Run it once a day? That is one call at most, and none when there is nothing new.</p>
        <${Problem} text=${action.error} />
        <div class="row end">
          <button class="apart" onClick=${() => setSaved()}>Back</button>
          <button onClick=${() => decide(false)}>Only when I ask</button>
          <button class="primary" onClick=${() => decide(true)}>Reflect daily</button>
        </div>
      <//>
    `;
  }
  return html`
    <${Page} title="Choose a model to review your work">
      <p class="muted">Handrail calls such a review a reflection. None of your text is sent until you have seen it on the next screen.</p>
      <${Loaded} from=${settings}>
        ${({ values }) => html`
          <${ModelForm} chosen=${values.reflection} onSaved=${(note) => setSaved({ note })}>
            <button type="button" class="apart" onClick=${onLeave}>Back</button>
            <button class="primary">Show what is sent</button>
          <//>
        `}
      <//>
    <//>
  `;
}

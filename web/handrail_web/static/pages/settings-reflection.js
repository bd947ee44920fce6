import { html, useState } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { Card, Problem } from "../parts/basics.js";
import { ModelForm } from "../parts/model-form.js";
import { PayloadPreview } from "../parts/payload.js";
import { SettingSwitch } from "../parts/setting.js";

export function Reflection({ values: { reflection: chosen }, key_file: keyFile }) {
  const [saved, setSaved] = useState(false);
  const removal = useAction();
  const remove = () => {
    setSaved(false);
    removal.run(() => post("reflection/model", { model: "" }));
  };
  return html`
    <${Card} title="Reflection" about="A model of your choice reviews your recent tasks, and names up to three things to change.">
      <${ModelForm} key=${chosen.model + chosen.base_url} chosen=${chosen} onSaved=${(note) => setSaved(note || "Saved.")}
        onStale=${() => setSaved(false)}>
        <span class="muted apart" role="status">${saved && `${saved} No text has been sent.`}</span>
        ${chosen.model && html`<button type="button" onClick=${remove}>Remove model</button>`}
        <button class="primary">Save model</button>
      <//>
      <${Problem} text=${removal.error} />
      ${keyFile && html`
        <p class="meta">No keyring was available, so the key is in <code>${keyFile}</code>, which only you can read.</p>
      `}
    <//>
    ${chosen.model && html`
      <${Card}>
        <${SettingSwitch} name="reflection.auto" label="Reflect daily" on=${chosen.auto}
          hint="One call a day at most, and none when there is nothing new." />
      <//>
      <${Card}>
        <${SettingSwitch} name="reflection.send_context" label="Send context and corrections" on=${chosen.send_context}
          hint="What led up to each task, your own words when you corrected the agent, and the kinds of error." />
      <//>
      <${Card} title="What a run sends"><${PayloadPreview} /><//>
    `}
  `;
}

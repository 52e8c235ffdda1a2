<script lang="ts">
  import type { FlowDetail, RunReport } from '../../api/schema.gen.ts';
  import Failure from '../../parts/Failure.svelte';
  import { count, duration, message } from '../../parts/format.ts';
  import { asText, parametersOf, type Parameter } from '../../views/parameters.ts';
  import { api, data } from '../client.ts';

  const { key, flow }: { key: string; flow: FlowDetail } = $props();
  const parameters = $derived(parametersOf(flow));

  let report = $state.raw<RunReport>();
  let error = $state('');
  let running = $state<AbortController>();

  /** A parameter that is not text is typed as JSON. The server judges whatever is not. */
  function valueOf({ type = 'string' }: Parameter, text: string): unknown {
    try {
      return type === 'string' ? text : JSON.parse(text);
    } catch {
      return text;
    }
  }

  async function run(event: SubmitEvent & { currentTarget: HTMLFormElement }): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const given = parameters.flatMap((parameter) => {
      const text = form.get(`.${parameter.name}`) as string;
      if (text) return [[parameter.name, valueOf(parameter, text)]];
      // The server fills in only an optional parameter's default.
      return parameter.required ? [[parameter.name, parameter.default]] : [];
    });
    const { signal } = (running = new AbortController());
    const request = { params: { path: { key, name: flow.name } }, body: { params: Object.fromEntries(given) }, signal };
    report = undefined;
    error = '';
    try {
      report = await data(api.POST('/admin/workspaces/{key}/flows/{name}/runs', request));
    } catch (failure) {
      error = signal.aborted ? 'The run was stopped. Steps that had run are not undone.' : message(failure);
    }
    running = undefined;
  }
</script>

<section class="card">
  <header>
    <h2 class="grow">Run</h2>
    <span role="status">
      {#if running}
        <span class="pill dot accent">running</span>
      {:else if report}
        <span class={['pill', report.status === 'ok' ? 'good' : 'bad']}>
          {report.status} · {report.steps_run} of {count(report.steps_total, 'step')}
        </span>
      {/if}
    </span>
  </header>
  <form class="stack padded" onsubmit={run}>
    {#each parameters as { name, type, required, default: preset, enum: values } (name)}
      {const needed = $derived(required && preset === undefined)}
      {const options = $derived(type === 'boolean' ? [true, false] : values)}
      <label class="field">
        {name}
        <!-- The dot keeps a field's name from hiding one of the form's own properties. -->
        {#if options}
          <select name=".{name}" required={needed}>
            <option value="">{preset === undefined ? '' : `Default: ${asText(preset)}`}</option>
            {#each options as option}<option>{asText(option)}</option>{/each}
          </select>
        {:else}
          <input name=".{name}" required={needed} placeholder={asText(preset)} />
        {/if}
      </label>
    {/each}
    <div class="row">
      <button class="primary" disabled={!!running}>Run flow</button>
      {#if running}<button type="button" onclick={() => running?.abort()}>Stop</button>{/if}
      <span class="muted small">It drives this workspace's browser.</span>
    </div>
    {#if error}<Failure {error} />{/if}
  </form>
  {#if report}
    <table aria-label="Run report">
      <tbody>
        {#each report.steps as step}
          <tr>
            <td><span class={['pill', step.ok ? 'good' : 'bad']}>{step.n} {step.ok ? 'ok' : 'failed'}</span></td>
            <td class="fill">
              <b>{step.tool}</b>
              {#if step.error}<p class="bad">{step.error}</p>{/if}
              {#if step.warning}<p class="warn">{step.warning}</p>{/if}
              {#if step.result !== undefined}<pre>{JSON.stringify(step.result, null, 2)}</pre>{/if}
            </td>
            <td class="muted number">{duration(step.ms)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/if}
</section>

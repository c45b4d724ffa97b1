/** Keeps the sides in line where only the other one has a node or a workload. */
export const AbsentRow = ({ name }: { name: string }) => (
  <div class="row" data-row>
    <div class="label" title={name}>
      <strong class="muted">{name}</strong>
    </div>
    <p class="hint">not in this playback</p>
  </div>
);

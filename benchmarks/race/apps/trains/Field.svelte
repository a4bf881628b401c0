<script>
  let { label, value = $bindable(), error, ...attributes } = $props();
  const id = $props.id();
</script>

<div class:invalid={error}>
  <label for={id}>{label}</label>
  <input {id} bind:value aria-invalid={!!error} aria-describedby={error && `${id}-error`} {...attributes} />
  {#if error}<p id="{id}-error" role="alert">{error}</p>{/if}
</div>

<style>
  label { display: block; }
  .invalid input, p { color: var(--danger); }
</style>

<script>
  import { slide } from "svelte/transition";
  import { save } from "../api.js";

  let order = $state({ to: "", size: "small", gift: false });
  let isOpen = $state(false);
  let saving = $state();
</script>

<button onclick={() => (isOpen = true)}>New order</button>
{#if isOpen}
  <div transition:slide>
    <label>Recipient <input bind:value={order.to}></label>
    <label><input type="checkbox" bind:checked={order.gift}> Gift wrap</label>
    <label>Size <select bind:value={order.size}><option value="small">Small</option><option value="large">Large</option></select></label>
    <button onclick={() => ([saving, isOpen] = [save(order), false])}>Send</button>
  </div>
{/if}
{#await saving then saved}<p role="status">{saved}</p>{/await}

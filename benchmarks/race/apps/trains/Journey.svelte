<script>
  import { push } from "svelte-spa-router";
  import { booking } from "./booking.svelte.js";
  import Field from "./Field.svelte";
</script>

<h1>Where are you going?</h1>
<form onsubmit={(event) => (event.preventDefault(), push("/trains"))}>
  <Field label="Origin" bind:value={booking.from} required />
  <Field label="Destination" bind:value={booking.to} required />
  <p>From {booking.from || "anywhere"} to {booking.to || "anywhere"}</p>
  <button disabled={!booking.from || !booking.to}>Find trains</button>
</form>

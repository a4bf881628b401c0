<script>
  import { push } from "svelte-spa-router";
  import { api, booking } from "./booking.svelte.js";

  const euros = new Intl.NumberFormat("en-IE", { style: "currency", currency: "EUR" });
  const trains = api(`departures?${new URLSearchParams({ from: booking.from, to: booking.to })}`);

  function choose(train) {
    booking.train = train;
    push("/traveller");
  }
</script>

<h1>{booking.from} to {booking.to}</h1>
{#await trains}
  <p role="status">Searching…</p>
{:then departures}
  {#each departures as train (train.number)}
    <article class:scarce={train.seats < 10}>
      <h2>Train {train.number}</h2>
      <p><time>{train.leaves}</time> to <time>{train.arrives}</time>, {train.seats} seats left</p>
      <strong>{euros.format(train.price)}</strong>
      <button onclick={() => choose(train)}>Choose</button>
    </article>
  {/each}
{:catch error}
  <p role="alert">{error.message}</p>
{/await}

<style>
  article { display: grid; grid-template-columns: 1fr 2fr auto auto; }
  article:hover { outline: 1px solid var(--accent); }
  .scarce p { color: var(--danger); }
</style>

<script>
  import Router, { router } from "svelte-spa-router";
  import Booked from "./Booked.svelte";
  import Journey from "./Journey.svelte";
  import Trains from "./Trains.svelte";
  import Traveller from "./Traveller.svelte";

  const routes = { "/": Journey, "/trains": Trains, "/traveller": Traveller, "/booked/:reference": Booked };
  const steps = { "/": "Journey", "/trains": "Train", "/traveller": "Traveller" };
</script>

<header>
  <a href="#/">Northern Rail</a>
  <ol>
    {#each Object.entries(steps) as [path, step] (path)}
      <li aria-current={router.location === path ? "step" : undefined}>{step}</li>
    {/each}
  </ol>
</header>
<main><Router {routes} /></main>

<style>
  :global(:root) { --accent: #0a5; --danger: #c22; font-family: system-ui; }
  :global(button) { background: var(--accent); color: white; cursor: pointer; }
  header, ol { display: flex; gap: 1rem; }
  li[aria-current] { font-weight: bold; }
  @media (max-width: 40rem) { ol { display: none; } }
</style>

<script>
  import { link } from "svelte-spa-router";

  let { params } = $props();
</script>

<h1>Booked as {params.reference}</h1>
<a href="/" use:link>Book another</a>

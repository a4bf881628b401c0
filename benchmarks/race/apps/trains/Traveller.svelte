<script>
  import { push } from "svelte-spa-router";
  import * as v from "valibot";
  import { api, booking } from "./booking.svelte.js";
  import Field from "./Field.svelte";

  const schema = v.object({
    name: v.pipe(v.string(), v.nonEmpty("Give your name")),
    email: v.pipe(v.string(), v.email("That is no email address")),
  });
  let wasSent = $state(false);
  const result = $derived(v.safeParse(schema, booking));
  const errors = $derived(wasSent && !result.success ? v.flatten(result.issues).nested : {});

  async function book(event) {
    event.preventDefault();
    wasSent = true;
    if (!result.success) return;
    const { reference } = await api("bookings", booking);
    Object.assign(booking, { from: "", to: "", name: "", email: "", isFlexible: false });
    push(`/booked/${reference}`);
  }
</script>

<h1>Who takes train {booking.train.number}?</h1>
<form onsubmit={book} novalidate>
  <Field label="Full name" bind:value={booking.name} error={errors.name?.[0]} autocomplete="name" />
  <Field label="Email" bind:value={booking.email} error={errors.email?.[0]} type="email" />
  <label><input type="checkbox" bind:checked={booking.isFlexible} /> Flexible</label>
  <p>One {booking.isFlexible ? "flexible" : "fixed"} ticket for {booking.name}, sent to {booking.email}</p>
  <button>Book</button>
</form>

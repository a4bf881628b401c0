<script setup>
import { computed, ref } from "vue";

const COLOURS = ["amber", "black", "coral", "green", "ivory", "olive", "slate", "white"];
const KINDS = ["basket", "blanket", "candle", "chair", "clock", "kettle", "lamp", "mirror", "stool", "vase"];
const products = ref(
  KINDS.flatMap((kind) => COLOURS.map((colour) => `${colour} ${kind}`)).map((name, id) => ({
    id,
    name,
    price: 5 + ((id * 7) % 90),
    ordered: 0,
  })),
);
const query = ref("");
const shown = computed(() => products.value.filter((product) => product.name.includes(query.value.toLowerCase())));
const ordered = computed(() => products.value.reduce((sum, product) => sum + product.ordered, 0));
</script>

<template>
  <nav class="navbar navbar-expand bg-body-tertiary">
    <div class="container">
      <a class="navbar-brand" href="#">Homeware</a>
      <span class="navbar-text">{{ ordered }} in the cart</span>
    </div>
  </nav>
  <main class="container py-4">
    <h1 class="h3">Stock</h1>
    <input v-model="query" type="search" class="form-control mb-2" aria-label="Filter" placeholder="Type to filter" />
    <p class="text-muted small">Showing {{ shown.length }} for "{{ query }}"</p>
    <ul class="list-group">
      <li
        v-for="product in shown"
        :key="product.id"
        class="list-group-item d-flex align-items-center gap-2"
        :class="{ 'list-group-item-success': product.ordered }"
      >
        <a :href="`#/products/${product.id}`" class="me-auto text-capitalize">{{ product.name }}</a>
        <span class="d-none d-md-inline text-muted">${{ product.price }}</span>
        <span v-show="product.ordered" class="badge text-bg-primary">{{ product.ordered }}</span>
        <button class="btn btn-sm btn-outline-primary" @click="product.ordered++">Add</button>
      </li>
    </ul>
  </main>
</template>

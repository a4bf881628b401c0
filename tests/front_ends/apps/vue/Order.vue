<script setup>
import { reactive, ref } from "vue";
import { save } from "../api.js";

const order = reactive({ to: "", size: "small", gift: false });
const [isReviewing, saved] = [ref(false), ref("")];
const send = async () => ([saved.value, isReviewing.value] = [await save(order), false]);
</script>

<template>
  <form @submit.prevent="isReviewing = true">
    <label>Recipient <input v-model.trim.lazy="order.to" required></label>
    <label><input v-model="order.gift" type="checkbox"> Gift wrap</label>
    <label>Size <select v-model="order.size"><option value="small">Small</option><option value="large">Large</option></select></label>
    <button>Review</button>
  </form>
  <Teleport to="body">
    <Transition>
      <div v-if="isReviewing" role="dialog" aria-modal="true"><button @click="send">Send</button></div>
    </Transition>
  </Teleport>
  <p :class="{ empty: !saved }" role="status">{{ saved || "Not saved" }}</p>
</template>

<style scoped>
.empty { display: none; }
.v-enter-active, .v-leave-active { transition: opacity 0.3s; }
</style>

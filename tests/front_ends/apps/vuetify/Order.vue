<script setup>
import { reactive, ref } from "vue";
import { VApp, VBtn, VCard, VCheckbox, VDialog, VSelect, VTextField } from "vuetify/components";
import { SIZES, save } from "../api.js";

const order = reactive({ to: "", size: "small", gift: false });
const [isOpen, saved] = [ref(false), ref("")];

async function send() {
  saved.value = await save(order);
  isOpen.value = false;
}
</script>

<template>
  <v-app>
    <v-btn @click="isOpen = true">New order</v-btn>
    <v-dialog v-model="isOpen">
      <v-card>
        <v-text-field v-model="order.to" label="Recipient" />
        <v-checkbox v-model="order.gift" label="Gift wrap" />
        <v-select v-model="order.size" label="Size" :items="SIZES" item-title="label" />
        <v-btn @click="send">Send</v-btn>
      </v-card>
    </v-dialog>
    <p>{{ saved }}</p>
  </v-app>
</template>

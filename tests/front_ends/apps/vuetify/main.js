import "vuetify/styles";
import { createApp } from "vue";
import { createVuetify } from "vuetify";
import Order from "./Order.vue";

createApp(Order).use(createVuetify()).mount("#root");

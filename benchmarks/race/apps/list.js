import { createApp } from "vue";
import Stock from "./Stock.vue";

createApp(Stock).mount("#root");

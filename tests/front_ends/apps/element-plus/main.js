import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue";
import Order from "./Order.vue";

createApp(Order).use(ElementPlus).mount("#root");

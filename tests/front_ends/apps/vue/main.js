import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";

const routes = [
  { path: "/", component: { render: () => "No orders yet" } },
  { path: "/new", component: () => import("./Order.vue") },
];
createApp(App).use(createRouter({ history: createWebHistory(), routes })).mount("#root");

import { mount } from "svelte";
import Order from "./Order.svelte";

mount(Order, { target: document.body });

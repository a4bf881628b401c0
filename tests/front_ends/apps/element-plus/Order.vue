<script setup>
import { ElMessage } from "element-plus";
import { reactive, ref } from "vue";
import { save } from "../api.js";

const order = reactive({ to: "", size: "small", gift: false });
const isOpen = ref(false);

async function send() {
  ElMessage(await save(order));
  isOpen.value = false;
}
</script>

<template>
  <el-button @click="isOpen = true">New order</el-button>
  <el-dialog v-model="isOpen" title="Order">
    <el-form :model="order">
      <el-form-item label="Recipient"><el-input v-model="order.to" /></el-form-item>
      <el-checkbox v-model="order.gift">Gift wrap</el-checkbox>
      <el-form-item label="Size">
        <el-select v-model="order.size"><el-option value="small" label="Small" /><el-option value="large" label="Large" /></el-select>
      </el-form-item>
      <el-button @click="send">Send</el-button>
    </el-form>
  </el-dialog>
</template>

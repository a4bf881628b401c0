import { Button, Checkbox, Form, Input, Modal, Select, message } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { SIZES, save } from "../api.js";

function App() {
  const [isOpen, setOpen] = useState(false);
  const [form] = Form.useForm();
  const send = (order) => save(order).then((said) => (message.success(said), setOpen(false)));
  return (
    <>
      <Button onClick={() => setOpen(true)}>New order</Button>
      <Modal title="Order" open={isOpen} okText="Send" onOk={form.submit} onCancel={() => setOpen(false)}>
        <Form form={form} initialValues={{ size: "small" }} onFinish={send}>
          <Form.Item name="to" label="Recipient" rules={[{ required: true }]}><Input /></Form.Item>
          <Form.Item name="gift" valuePropName="checked"><Checkbox>Gift wrap</Checkbox></Form.Item>
          <Form.Item name="size" label="Size"><Select options={SIZES} /></Form.Item>
        </Form>
      </Modal>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);

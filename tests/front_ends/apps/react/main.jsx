import * as Menu from "@radix-ui/react-dropdown-menu";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, Outlet, RouterProvider, useNavigate } from "react-router";

function Layout() {
  const navigate = useNavigate();
  return (
    <main>
      <Menu.Root>
        <Menu.Trigger>Orders</Menu.Trigger>
        <Menu.Portal>
          <Menu.Content>
            <Menu.Item onSelect={() => navigate("/")}>All orders</Menu.Item>
            <Menu.Item onSelect={() => navigate("/new")}>New order</Menu.Item>
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
      <Outlet />
    </main>
  );
}

const pages = [
  { index: true, element: <h1>No orders yet</h1> },
  { path: "new", lazy: () => import("./order.jsx") },
];
const router = createBrowserRouter([{ path: "/", Component: Layout, children: pages }]);
createRoot(document.getElementById("root")).render(<RouterProvider router={router} />);

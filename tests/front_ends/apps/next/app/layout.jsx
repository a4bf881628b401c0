export const metadata = { title: "Parcels" };

export default function Layout({ children }) {
  return <html lang="en"><body>{children}</body></html>;
}

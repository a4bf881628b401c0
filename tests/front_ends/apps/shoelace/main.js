import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace";

document.getElementById("open").onclick = () => document.querySelector("sl-dialog").show();

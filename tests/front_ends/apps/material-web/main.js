import "@material/web/all.js";

document.getElementById("open").onclick = () => document.querySelector("md-dialog").show();

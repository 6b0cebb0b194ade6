// Leaves what was shared where a new chat looks for its draft. It stays in this tab, also through signing in.
const { text, files, user } = JSON.parse(document.getElementById("shared").textContent);

function goOn() {
  if (text) sessionStorage.setItem("shared-text", text);
  if (files.length) {
    const key = `attachments:${user}:new`;
    sessionStorage.setItem(key, JSON.stringify([...JSON.parse(sessionStorage.getItem(key) ?? "[]"), ...files]));
  }
  location.replace("/");
}

document.getElementById("go-on").onclick = goOn;
if (!document.querySelector("[role=alert]")) goOn();

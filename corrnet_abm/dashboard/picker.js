// A file input that also takes a drop. A file past the limit is reported by size, and not sent.
function render({ model, el }) {
  el.innerHTML = '<label class="picker"><input type="file"><b>Choose a ledger</b><span>or drop it here: CSV, a workbook or Parquet</span></label>';
  const input = el.querySelector("input");
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const data = new DataView(file.size <= model.get("limit") ? await file.arrayBuffer() : new ArrayBuffer(0));
    model.set("file", { name: file.name, size: file.size, data, time: Date.now() });
    model.save_changes();
    el.querySelector("b").textContent = file.name;
    input.value = "";
  };
}

export default { render };

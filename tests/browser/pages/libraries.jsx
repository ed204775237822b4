// Real component libraries. The fragment of the address picks one, and `seen` holds its state.

import { DndContext, useDraggable, useDroppable } from "@dnd-kit/core";
import { Autocomplete, Checkbox, MenuItem, Select, Slider, TextField } from "@mui/material";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import IMask from "imask";
import * as monaco from "monaco-editor/editor/editor.api.js";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import ReactSelect from "react-select";
import Sortable from "sortablejs";

const app = document.getElementById("app");
const seen = (window.seen = {});
const fruits = ["Apple", "Banana", "Cherry"];

function Mui() {
  const [email, setEmail] = useState("");
  const [hint, setHint] = useState("Enter a valid address");
  return (
    <div style={{ width: 400, margin: 40 }}>
      <TextField label="Email" value={email} helperText={hint} onBlur={() => setHint("")}
        onChange={(event) => setEmail(event.target.value)} />
      <div><button id="save" onClick={() => (seen.saved = email)}>Save</button></div>
      <Slider aria-label="Volume" defaultValue={30} onChange={(_, value) => (seen.volume = value)} />
      <Checkbox slotProps={{ input: { "aria-label": "Terms" } }} onChange={(_, on) => (seen.terms = on)} />
      <Select defaultValue="Apple" id="fruit" onChange={(event) => (seen.fruit = event.target.value)}>
        {fruits.map((fruit) => <MenuItem key={fruit} value={fruit}>{fruit}</MenuItem>)}
      </Select>
      <Autocomplete options={fruits} onChange={(_, value) => (seen.snack = value)}
        renderInput={(params) => <TextField {...params} label="Snack" />} />
      <div onClick={() => (seen.card = true)}>Plain card</div>
    </div>
  );
}

function Selects() {
  const options = fruits.map((label) => ({ label, value: label }));
  return ["Sort", "Search"].map((name) => (
    <ReactSelect key={name} aria-label={name} isSearchable={name === "Search"} options={options}
      onChange={({ value }) => (seen[name] = value)} />
  ));
}

function Card() {
  const { setNodeRef, listeners, attributes, transform } = useDraggable({ id: "card" });
  const style = { width: 100, height: 40, translate: transform && `${transform.x}px ${transform.y}px` };
  return <div id="card" ref={setNodeRef} style={style} {...listeners} {...attributes}>Card</div>;
}

function Column({ id }) {
  return <div id={id} ref={useDroppable({ id }).setNodeRef} style={{ width: 200, height: 100 }}>{id}</div>;
}

function editor(editContext) {
  app.style.height = "300px";
  window.editor = monaco.editor.create(app, { value: "old\ntext", ariaLabel: "Code", editContext });
}

const show = (element) => createRoot(app).render(element);
const pages = {
  mui: () => show(<Mui />),
  "react-select": () => show(<Selects />),
  "dnd-kit": () => show(
    <DndContext onDragEnd={({ over }) => (seen.column = over?.id)}>
      <Card /><Column id="doing" /><Column id="done" />
    </DndContext>,
  ),
  monaco: () => editor(true),
  "monaco-textarea": () => editor(false),
  xterm() {
    const terminal = new Terminal();
    terminal.open(app);
    terminal.onData((data) => (seen.typed = (seen.typed ?? "") + data));
  },
  imask() {
    app.innerHTML = '<input id="phone">';
    IMask(app.firstChild, { mask: "+{1} (000) 000-0000", lazy: false });
  },
  sortable() {
    app.innerHTML = fruits.map((fruit) => `<p id="${fruit}" style="padding: 12px">${fruit}`).join("");
    Sortable.create(app, { animation: 150 });
  },
};
pages[location.hash.slice(1)]();

// Web components from Web Awesome: shadow roots within shadow roots, slots, and form-associated elements.
import '@awesome.me/webawesome/dist/components/button/button.js';
import '@awesome.me/webawesome/dist/components/checkbox/checkbox.js';
import '@awesome.me/webawesome/dist/components/details/details.js';
import '@awesome.me/webawesome/dist/components/dialog/dialog.js';
import '@awesome.me/webawesome/dist/components/dropdown/dropdown.js';
import '@awesome.me/webawesome/dist/components/input/input.js';
import '@awesome.me/webawesome/dist/components/radio-group/radio-group.js';
import '@awesome.me/webawesome/dist/components/select/select.js';
import '@awesome.me/webawesome/dist/components/slider/slider.js';
import '@awesome.me/webawesome/dist/components/switch/switch.js';
import '@awesome.me/webawesome/dist/components/tab-group/tab-group.js';
import '@awesome.me/webawesome/dist/components/textarea/textarea.js';
import '@awesome.me/webawesome/dist/components/tree/tree.js';
import '@awesome.me/webawesome/dist/styles/themes/default.css';

document.querySelector('#app').innerHTML = `
  <form style="width: 420px">
    <wa-input name="email" label="Email" hint="For receipts" with-clear></wa-input>
    <wa-input name="password" label="Password" type="password" value="first-walrus" password-toggle></wa-input>
    <wa-textarea name="bio" label="About you" rows="2"></wa-textarea>
    <wa-select name="size" label="Size">
      <wa-option value="s">Small</wa-option><wa-option value="m">Medium</wa-option><wa-option value="l">Large</wa-option>
    </wa-select>
    <wa-checkbox name="terms" value="yes">I accept the <b>terms</b></wa-checkbox>
    <wa-switch name="alerts" value="yes">Alerts</wa-switch>
    <wa-radio-group name="post" label="Postage" value="slow">
      <wa-radio value="slow">Standard</wa-radio><wa-radio value="fast">Express</wa-radio>
    </wa-radio-group>
    <wa-slider name="tip" label="Tip" max="10" value="2"></wa-slider>
    <wa-button type="submit">Order</wa-button>
  </form>
  <wa-tab-group>
    <wa-tab panel="help">Help</wa-tab><wa-tab panel="files">Files</wa-tab>
    <wa-tab-panel name="help"><wa-details summary="Returns">Within thirty days.</wa-details></wa-tab-panel>
    <wa-tab-panel name="files">
      <wa-tree><wa-tree-item expanded>Invoices<wa-tree-item>March</wa-tree-item></wa-tree-item></wa-tree>
    </wa-tab-panel>
  </wa-tab-group>
  <wa-dropdown>
    <wa-button slot="trigger">More</wa-button>
    <wa-dropdown-item value="print">Print</wa-dropdown-item><wa-dropdown-item value="share">Share</wa-dropdown-item>
  </wa-dropdown>
  <wa-dialog label="Place the order?"><wa-button slot="footer" id="confirm">Confirm</wa-button></wa-dialog>`;

const form = document.querySelector('form');
const dialog = document.querySelector('wa-dialog');
window.state = {};
form.addEventListener('submit', (event) => {
  event.preventDefault();
  dialog.open = true;
});
document.querySelector('#confirm').addEventListener('click', () => {
  Object.assign(window.state, Object.fromEntries(new FormData(form)));
  dialog.open = false;
});
document.querySelector('wa-dropdown').addEventListener('wa-select', ({ detail }) => {
  window.state.chosen = detail.item.value;
});

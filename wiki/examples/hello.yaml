description: Fill in a form and read its answer. It needs no network, since it builds its own page.
parameters:
  type: object
  properties:
    name: {type: string, default: Ada}
steps:
  - {tool: navigate, args: {url: 'about:blank'}}
  - tool: execute_script
    note: stand in for a real site
    args:
      script: |
        document.body.innerHTML =
          '<form><label>Name <input name="who"></label> <button>Greet</button></form><p role="status"></p>';
        const form = document.querySelector('form');
        form.onsubmit = (event) => {
          event.preventDefault();
          document.querySelector('p').textContent = 'Hello, ' + form.who.value + '!';
        };
  - tool: fill_form
    args:
      fields:
        - {selector: {role: textbox, name: Name}, text: '${name}'}
      click: {role: button, name: Greet}
  - {tool: assert, args: {selector: {role: status}, text: 'Hello, ${name}!'}}
  - {tool: extract, id: greeting, return: true, args: {selector: {role: status}}}
  - {tool: assert, args: {no_errors: true}}

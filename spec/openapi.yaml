openapi: 3.1.0
info:
  title: browserflow
  version: 0.1.0
  description: >-
    Real Chrome and Firefox browsers for agents and scripts. Each operation outside Admin and Operations is also an MCP
    tool or resource, with the same arguments. Name a workspace with the X-Workspace header or ?workspace=. Times are
    seconds.
  license: {name: MIT, identifier: MIT}
servers:
  - url: /
security:
  - bearer: []
tags:
  - {name: Sessions, description: Open and end a workspace's browser.}
  - {name: Actions, description: Act on a page and learn what changed.}
  - {name: Reading, description: 'Read, check and picture a page.'}
  - {name: Capture, description: What the page logged and fetched.}
  - {name: Files, description: 'Screenshots, recordings, downloads and kept files.'}
  - {name: Site data, description: Saved cookies and storage.}
  - {name: Flows, description: Saved steps that replay in one call.}
  - {name: Secrets, description: Credentials that an agent can type and never read.}
  - {name: Guide, description: The skill that teaches an agent to use browserflow.}
  - {name: Admin, description: What the admin UI calls.}
  - {name: Operations, description: 'Probes, metrics and links. They need no credential.'}

paths:
  /browser:
    post:
      operationId: open_session
      tags: [Sessions]
      summary: Open a browser
      description: >-
        Open a browser, replacing the open one. Needed only for these options: any call with a url opens a default
        browser. capture=true records console and network, and each result's `page` then reports errors that the call
        caused.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {type: string}
                browser: {$ref: '#/components/schemas/BrowserKind'}
                version: {type: string}
                width: {$ref: '#/components/schemas/Pixels'}
                height: {$ref: '#/components/schemas/Pixels'}
                headless: {type: boolean, x-go-type-skip-optional-pointer: false}
                locale: {type: string, description: Such as de-DE.}
                timezone: {type: string, description: Such as Europe/Berlin.}
                user_agent: {type: string}
                insecure: {type: boolean, description: Accept bad certificates.}
                capture: {type: boolean}
                record: {type: boolean, description: Film the session.}
                restore_site_data: {type: boolean, default: true}
                page_load_timeout: {$ref: '#/components/schemas/Seconds'}
                script_timeout: {$ref: '#/components/schemas/Seconds'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/OpenResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: end_browser
      tags: [Sessions]
      summary: End the browser
      description: >-
        End the browser. Files, flows and saved site data stay.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/EndResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    get:
      operationId: read_current
      tags: [Sessions]
      summary: This workspace
      description: >-
        This workspace: whether its browser is live, its URL, tabs and settings. grid_timeout is how many seconds a
        session may sit idle; every call starts that clock again.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Current'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/navigate:
    post:
      operationId: navigate
      tags: [Actions]
      summary: Go to a page
      description: >-
        Go to a url, or move through history. `changed` outlines the new page, with refs to act on.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {type: string}
                history: {type: string, enum: [back, forward, reload], x-go-type-name: HistoryMove}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/interact/{action}:
    post:
      operationId: interact
      tags: [Actions]
      summary: Click, hover, scroll or tick
      description: >-
        Use the pointer on an element or a point. A selector is one of {ref}, {role,name}, {text}, {css}, {xpath},
        plus nth (from 0), and reaches into frames. Actions wait for the element, then for the page; `changed` holds
        what is new, so a further look is rarely needed.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - {name: action, in: path, required: true, schema: {$ref: '#/components/schemas/PointerAction'}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                selector: {$ref: '#/components/schemas/Selector'}
                at: {$ref: '#/components/schemas/Point'}
                by_x: {type: integer, description: Pixels to scroll.}
                by_y: {type: integer}
                modifiers: {type: array, items: {$ref: '#/components/schemas/Modifier'}}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/write:
    post:
      operationId: write
      tags: [Actions]
      summary: Fill one field
      description: >-
        Put text, or a secret from secret://secrets, into an input, editor, select (by label or value), date
        (2031-03-09) or range. Returns the `value` that the field then holds.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [selector]
              properties:
                selector: {$ref: '#/components/schemas/Selector'}
                text: {type: string, x-go-type-skip-optional-pointer: false}
                secret: {$ref: '#/components/schemas/SecretRef'}
                clear: {type: boolean, default: true}
                submit: {type: boolean, description: Press Enter afterwards.}
                key_by_key: {type: boolean, description: Send a key press for each character.}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/WriteResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/fill-form:
    post:
      operationId: fill_form
      tags: [Actions]
      summary: Fill several fields
      description: >-
        Fill several fields, each with text, a secret or checked, then optionally click an element, all in one call.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [fields]
              properties:
                fields: {type: array, minItems: 1, maxItems: 500, items: {$ref: '#/components/schemas/FormField'}}
                click: {$ref: '#/components/schemas/Selector'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FillFormResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/press-key:
    post:
      operationId: press_key
      tags: [Actions]
      summary: Press a key
      description: >-
        Press a key or chord, such as Enter or Control+a, on an element or where the focus is.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [key]
              properties:
                key: {type: string, minLength: 1}
                selector: {$ref: '#/components/schemas/Selector'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/drag:
    post:
      operationId: drag
      tags: [Actions]
      summary: Drag an element
      description: >-
        Drag an element to another, or by a distance in pixels.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [selector]
              properties:
                selector: {$ref: '#/components/schemas/Selector'}
                to: {$ref: '#/components/schemas/Selector'}
                by_x: {type: integer}
                by_y: {type: integer}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/upload-file:
    post:
      operationId: upload_file
      tags: [Actions]
      summary: Give a page a file
      description: >-
        Give files to a file input, even a hidden one, or to the button that opens the chooser. Pass filename with
        text or content, or pass files.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [selector]
              properties:
                selector: {$ref: '#/components/schemas/Selector'}
                filename: {$ref: '#/components/schemas/Filename'}
                text: {type: string, x-go-type-skip-optional-pointer: false}
                content: {type: string, description: Base64., x-go-type-skip-optional-pointer: false}
                files: {type: array, maxItems: 100, items: {type: string}, description: 'workspace://files/… URIs.'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
          multipart/form-data:
            schema:
              type: object
              required: [selector, content]
              properties:
                selector: {type: string, description: A selector as JSON text.}
                content: {type: string, format: binary, description: The file. A part of any name that has a file name is taken for it.}
                filename: {$ref: '#/components/schemas/Filename'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/UploadResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/dialog:
    post:
      operationId: dialog
      tags: [Actions]
      summary: Answer a dialog
      description: >-
        Answer the open alert, confirm or prompt.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                action: {type: string, enum: [accept, dismiss], default: accept, x-go-type-name: DialogAnswer}
                text: {type: string, description: The answer to a prompt., x-go-type-skip-optional-pointer: false}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/tab:
    post:
      operationId: tab
      tags: [Actions]
      summary: List, select, open or close tabs
      description: >-
        List, select, open or close tabs. index counts from 0.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [action]
              properties:
                action: {type: string, enum: [list, select, open, close], x-go-type-name: TabAction}
                index: {type: integer, minimum: 0, x-go-type-skip-optional-pointer: false}
                url: {type: string}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/TabResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/resize:
    post:
      operationId: resize
      tags: [Actions]
      summary: Resize the viewport
      description: >-
        Resize the viewport.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                width: {$ref: '#/components/schemas/Pixels'}
                height: {$ref: '#/components/schemas/Pixels'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ResizeResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/outline:
    post:
      operationId: outline
      tags: [Reading]
      summary: Outline the page
      description: >-
        List the page's controls, headings and text, one a line. A control's ref, such as e3, is a selector:
        {"ref":"e3"}.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {$ref: '#/components/schemas/VisitURL'}
                selector: {$ref: '#/components/schemas/Selector'}
                text: {type: string, description: Keep only lines that hold this.}
                interactive: {type: boolean, description: Controls only.}
                max_chars: {$ref: '#/components/schemas/MaxChars'}
                offset: {$ref: '#/components/schemas/Offset'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/OutlineResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/extract:
    post:
      operationId: extract
      tags: [Reading]
      summary: Read content
      description: >-
        Read the content of the page or an element.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {$ref: '#/components/schemas/VisitURL'}
                selector: {$ref: '#/components/schemas/Selector'}
                format: {type: string, enum: [text, markdown, html], default: text, x-go-type-name: ExtractFormat}
                all: {type: boolean, description: 'Every match, as `items`.'}
                attribute: {type: string, description: Read this attribute instead.}
                max_chars: {$ref: '#/components/schemas/MaxChars'}
                offset: {$ref: '#/components/schemas/Offset'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ExtractResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/script:
    post:
      operationId: execute_script
      tags: [Reading]
      summary: Run JavaScript
      description: >-
        Run a JavaScript function body in the page, or in the iframe that `frame` selects. It may await, reads `args`,
        and returns plain JSON.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [script]
              properties:
                script: {type: string, minLength: 1}
                args: {type: array, items: {}}
                frame: {$ref: '#/components/schemas/Selector'}
                max_chars: {type: integer, minimum: 1, maximum: 1000000}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ScriptResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/assert:
    post:
      operationId: assert
      tags: [Reading]
      summary: Wait for a condition
      description: >-
        Wait until a condition holds, or fail. Give one of: script (returns true), selector (with state, text), url (a
        part of it), no_errors (since the last navigation; needs capture).
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                script: {type: string}
                args: {type: array, items: {}}
                selector: {$ref: '#/components/schemas/Selector'}
                state: {type: string, enum: [visible, hidden], x-go-type-name: ElementState}
                text: {type: string}
                url: {type: string}
                no_errors: {type: boolean}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
                stable_for: {type: number, minimum: 0, maximum: 300, description: Seconds that it must keep holding.}
                message: {type: string, description: Said on failure.}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/AssertResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/screenshot:
    post:
      operationId: screenshot
      tags: [Reading]
      summary: Take a screenshot
      description: >-
        Picture the viewport, an element or the full page.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {$ref: '#/components/schemas/VisitURL'}
                selector: {$ref: '#/components/schemas/Selector'}
                full_page: {type: boolean}
                format: {type: string, enum: [png, jpeg], default: png, x-go-type-name: ImageFormat}
                save: {type: boolean, default: true}
                filename: {$ref: '#/components/schemas/Filename'}
                wait_timeout: {$ref: '#/components/schemas/WaitTimeout'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ScreenshotResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/print:
    post:
      operationId: print
      tags: [Reading]
      summary: Print the page
      description: >-
        Save the page as a PDF or HTML file.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {$ref: '#/components/schemas/VisitURL'}
                format: {type: string, enum: [pdf, html], default: pdf, x-go-type-name: PrintFormat}
                filename: {$ref: '#/components/schemas/Filename'}
                landscape: {type: boolean}
                background: {type: boolean}
                paper: {type: string, enum: [letter, legal, tabloid, a3, a4, a5], x-go-type-name: Paper}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/PrintResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/save-site-data:
    post:
      operationId: save_site_data
      tags: [Site data]
      summary: Save logins
      description: >-
        Save cookies and storage, so that every later browser in this workspace starts signed in.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SiteDataSaved'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/console:
    get:
      operationId: read_console
      tags: [Capture]
      summary: Console
      description: >-
        Console entries since the last navigation, the newest that fit. Needs open_session(capture=true).
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/Level'
        - $ref: '#/components/parameters/Pages'
        - $ref: '#/components/parameters/Before'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ConsoleLog'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/network:
    get:
      operationId: read_network
      tags: [Capture]
      summary: Network
      description: >-
        Requests since the last navigation, newest first. Needs open_session(capture=true).
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/Filter'
        - $ref: '#/components/parameters/Pages'
        - $ref: '#/components/parameters/Before'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/NetworkLog'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/network/{id}:
    get:
      operationId: read_request
      tags: [Capture]
      summary: One request
      description: >-
        One captured request, with its masked headers.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/RequestID'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/RequestDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/network/{id}/body:
    get:
      operationId: network_body
      tags: [Capture]
      summary: Read a body
      description: >-
        Read the body of a captured request, with its method, URL and status. Without id: the newest failed request.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - {name: id, in: path, required: true, schema: {type: string}, x-optional-argument: true}
        - $ref: '#/components/parameters/Part'
        - $ref: '#/components/parameters/MaxChars'
        - $ref: '#/components/parameters/Offset'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/BodyResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /browser/export-har:
    post:
      operationId: export_har
      tags: [Capture]
      summary: Export a HAR file
      description: >-
        Save the captured requests as a masked HAR file.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                filename: {$ref: '#/components/schemas/Filename'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files:
    get:
      operationId: list_files
      tags: [Files]
      summary: Files
      description: >-
        Kept files, and the folders of screenshots, recordings and downloads.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/screenshots:
    get:
      operationId: list_screenshots
      tags: [Files]
      summary: Screenshots
      description: >-
        This workspace's screenshots, newest first.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/recordings:
    get:
      operationId: list_recordings
      tags: [Files]
      summary: Recordings
      description: >-
        This workspace's recordings, newest first.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/downloads:
    get:
      operationId: list_downloads
      tags: [Files]
      summary: Downloads
      description: >-
        This workspace's downloads, newest first.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/{name}:
    get:
      operationId: read_kept_file
      tags: [Files]
      summary: A kept file
      description: >-
        One kept file.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200':
          description: The file's bytes. Ranges work.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/{folder}/{name}:
    get:
      operationId: read_file
      tags: [Files]
      summary: A file in a folder
      description: >-
        One screenshot, recording or download.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/Folder'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200':
          description: The file's bytes. Ranges work.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /files/{folder}/{name}/kept:
    put:
      operationId: keep_file
      tags: [Files]
      summary: Keep a file
      description: >-
        Move a screenshot, recording or download to the kept files. Never overwrites.
      x-arguments: {uri: 'workspace://files/{folder}/{name}'}
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/Folder'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /site-data:
    get:
      operationId: list_sites
      tags: [Site data]
      summary: Saved site data
      description: >-
        The sites whose cookies and storage are saved, as counts.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SiteList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /site-data/{site}:
    get:
      operationId: read_site
      tags: [Site data]
      summary: One site
      description: >-
        One site's saved cookies and storage. Values that could sign someone in are hidden.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/Site'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SiteDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /flows:
    get:
      operationId: list_flows
      tags: [Flows]
      summary: Flows
      description: >-
        This workspace's flows and the shared ones.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /flows/{name}:
    get:
      operationId: read_flow
      tags: [Flows]
      summary: One flow
      description: >-
        One flow's steps and parameters.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/FlowName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    put:
      operationId: save_flow
      tags: [Flows]
      summary: Save a flow
      description: >-
        Save a flow to replay with run_flow: either steps, or this workspace's last_calls (a count of successful page
        calls). ${name} in a step is a parameter. See skill://browserflow/SKILL.md.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/FlowName'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                steps: {$ref: '#/components/schemas/Steps'}
                last_calls: {type: integer, minimum: 1, maximum: 500}
                description: {type: string}
                parameters: {type: object, description: A JSON Schema of the parameters.}
                timeout: {type: number, minimum: 1, maximum: 3600}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowSaved'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: delete_flow
      tags: [Flows]
      summary: Delete a flow
      description: >-
        Delete a saved flow.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/FlowName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /flows/{name}/runs:
    post:
      operationId: run_saved_flow
      tags: [Flows]
      summary: Run a saved flow
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
        - $ref: '#/components/parameters/FlowName'
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RunOptions'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/RunReport'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /runs:
    post:
      operationId: run_flow
      tags: [Flows]
      summary: Run a flow or a batch
      description: >-
        Run a saved flow by name, or steps as a batch of calls in one. A step's result is reported if it has
        return=true.
      parameters:
        - $ref: '#/components/parameters/WorkspaceHeader'
        - $ref: '#/components/parameters/WorkspaceQuery'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: {type: string}
                steps: {$ref: '#/components/schemas/Steps'}
                params: {type: object}
                verbose: {type: boolean}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/RunReport'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /schemas/flow:
    get:
      operationId: read_flow_schema
      tags: [Flows]
      summary: The flow schema
      description: >-
        The JSON Schema of a flow, with each step tool's arguments.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/JSONSchema'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /secrets:
    get:
      operationId: list_secrets
      tags: [Secrets]
      summary: Secrets
      description: >-
        The secrets that write and fill_form can type: names, keys and allowed origins, never values.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SecretList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /skill/SKILL.md:
    get:
      operationId: read_skill
      tags: [Guide]
      summary: The skill
      description: >-
        How to use browserflow well. Start here.
      responses:
        '200':
          description: The document.
          content: {text/markdown: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /skill/references/{name}:
    get:
      operationId: read_skill_reference
      tags: [Guide]
      summary: A page of the skill
      description: >-
        A page that the skill links to.
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The document.
          content: {text/markdown: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces:
    get:
      operationId: list_workspaces
      tags: [Admin]
      summary: List workspaces
      description: >-
        The workspaces that the caller may see, live ones first.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/WorkspaceList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/events:
    get:
      operationId: watch_workspaces
      tags: [Admin]
      summary: Watch workspaces
      description: >-
        Says when a session opens or ends, or a call finishes, in a workspace that the caller may see.
      responses:
        '200':
          description: Server-sent events. Each one's data is this JSON.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/WorkspaceEvent'}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/status:
    get:
      operationId: read_status
      tags: [Admin]
      summary: Server status
      description: >-
        Who the caller is, and the state of the backend and the store.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/settings:
    get:
      operationId: list_settings
      tags: [Admin]
      summary: List settings
      description: >-
        Each setting with its value and source. Secret values are hidden.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SettingList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/secrets:
    get:
      operationId: admin_list_secrets
      tags: [Admin]
      summary: List secrets
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SecretList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}:
    get:
      operationId: admin_read_current
      tags: [Admin]
      summary: Read a workspace
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Current'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: delete_workspace
      tags: [Admin]
      summary: Delete a workspace
      description: >-
        Ends its session and deletes its flows, files, site data and history.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/session:
    delete:
      operationId: admin_end_browser
      tags: [Admin]
      summary: End a session
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/EndResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/activity:
    get:
      operationId: list_activity
      tags: [Admin]
      summary: List recent calls
      description: >-
        The workspace's recent calls, newest first, without their arguments.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Activity'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/picture:
    get:
      operationId: read_picture
      tags: [Admin]
      summary: Picture the page
      description: >-
        A picture of the page while the session is in use. It never delays a call or keeps a browser alive.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Picture'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files:
    get:
      operationId: admin_list_files
      tags: [Admin]
      summary: List kept files
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/screenshots:
    get:
      operationId: admin_list_screenshots
      tags: [Admin]
      summary: List screenshots
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/recordings:
    get:
      operationId: admin_list_recordings
      tags: [Admin]
      summary: List recordings
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/downloads:
    get:
      operationId: admin_list_downloads
      tags: [Admin]
      summary: List downloads
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/{name}:
    delete:
      operationId: delete_kept_file
      tags: [Admin]
      summary: Delete a kept file
      description: >-
        Deletes a kept file. A folder's name empties that folder.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/{folder}/{name}:
    delete:
      operationId: delete_file
      tags: [Admin]
      summary: Delete a file
      description: >-
        Deletes one screenshot, recording or download.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Folder'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/files/{folder}/{name}/keep:
    post:
      operationId: admin_keep_file
      tags: [Admin]
      summary: Keep a file
      x-arguments: {uri: 'workspace://files/{folder}/{name}'}
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Folder'
        - $ref: '#/components/parameters/FileName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/flows:
    get:
      operationId: admin_list_flows
      tags: [Admin]
      summary: List flows
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/flows/{name}:
    get:
      operationId: read_flow_source
      tags: [Admin]
      summary: Read a flow's file
      description: >-
        A flow with its YAML text, also when it is broken.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FlowName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    put:
      operationId: save_flow_source
      tags: [Admin]
      summary: Write a flow's file
      description: >-
        Checks YAML text and stores it as written. With problems, or with check_only, nothing is stored.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FlowName'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [yaml]
              properties:
                yaml: {type: string}
                check_only: {type: boolean}
                replaces:
                  type: string
                  description: >-
                    The revision that was edited, or `none` for a new flow. If the stored flow has another, the save
                    fails as conflict.
                shared: {type: boolean, description: Write to the shared library. Admin only.}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowSaved'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: admin_delete_flow
      tags: [Admin]
      summary: Delete a flow
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FlowName'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/flows/{name}/move:
    post:
      operationId: move_flow
      tags: [Admin]
      summary: Move a flow
      description: >-
        Moves a flow to another workspace, or to or from the shared library `global`. Never overwrites.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FlowName'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [to]
              properties:
                to: {type: string}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FlowMoved'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/flows/{name}/runs:
    post:
      operationId: admin_run_flow
      tags: [Admin]
      summary: Run a flow
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/FlowName'
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RunOptions'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/RunReport'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/history:
    get:
      operationId: list_history
      tags: [Admin]
      summary: List history
      description: >-
        One entry for each origin that a call ended on, newest first.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: clear_history
      tags: [Admin]
      summary: Clear history
      description: >-
        Forgets every entry but the current page.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/site-data:
    get:
      operationId: admin_list_sites
      tags: [Admin]
      summary: List site data
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SiteList'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: clear_site_data
      tags: [Admin]
      summary: Forget all site data
      description: >-
        Deletes the saved cookies and storage. The live browser keeps its own.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/site-data/{site}:
    get:
      operationId: admin_read_site
      tags: [Admin]
      summary: Read one site
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Site'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/SiteDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: forget_site
      tags: [Admin]
      summary: Forget one site
      description: >-
        Deletes one site's saved cookies and storage. The live browser keeps its own.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Site'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/console:
    get:
      operationId: admin_read_console
      tags: [Admin]
      summary: Read the console
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Level'
        - $ref: '#/components/parameters/Pages'
        - $ref: '#/components/parameters/Before'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ConsoleLog'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: clear_console
      tags: [Admin]
      summary: Clear the console
      description: >-
        Empties the console buffer.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/network:
    get:
      operationId: admin_read_network
      tags: [Admin]
      summary: Read the network log
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Filter'
        - $ref: '#/components/parameters/Pages'
        - $ref: '#/components/parameters/Before'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/NetworkLog'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: clear_network
      tags: [Admin]
      summary: Clear the network log
      description: >-
        Empties the network buffer.
      parameters:
        - $ref: '#/components/parameters/Key'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/network/{id}:
    get:
      operationId: admin_read_request
      tags: [Admin]
      summary: Read one request
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/RequestID'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/RequestDetail'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/network/{id}/body:
    post:
      operationId: admin_network_body
      tags: [Admin]
      summary: Read a body
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/RequestID'
        - $ref: '#/components/parameters/Part'
        - $ref: '#/components/parameters/MaxChars'
        - $ref: '#/components/parameters/Offset'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/BodyResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/har:
    post:
      operationId: admin_export_har
      tags: [Admin]
      summary: Export a HAR file
      parameters:
        - $ref: '#/components/parameters/Key'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                filename: {$ref: '#/components/schemas/Filename'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/FileResult'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /admin/workspaces/{key}/tail:
    get:
      operationId: tail_capture
      tags: [Admin]
      summary: Follow the console or the network
      description: >-
        Streams everything that the page logs or fetches, masked, from now on. Nothing is kept for it.
      parameters:
        - $ref: '#/components/parameters/Key'
        - {name: kind, in: query, required: true, schema: {type: string, enum: [console, network], x-go-type-name: TailKind}}
      responses:
        '200':
          description: Server-sent events. Each one's data is this JSON.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/TailEvent'}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /health:
    get:
      operationId: health
      tags: [Operations]
      summary: Liveness
      description: >-
        Answers while the process runs.
      security: []
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Probe'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /started:
    get:
      operationId: started
      tags: [Operations]
      summary: Start-up
      description: >-
        Answers once the server has started.
      security: []
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Probe'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /ready:
    get:
      operationId: ready
      tags: [Operations]
      summary: Readiness
      description: >-
        Answers 503 while the backend or the store cannot be used, or the server is stopping.
      security: []
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Readiness'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /info:
    get:
      operationId: info
      tags: [Operations]
      summary: About this server
      description: >-
        The version, where MCP is served, and how to sign in.
      security: []
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/Info'}}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /metrics:
    get:
      operationId: metrics
      tags: [Operations]
      summary: Metrics
      description: >-
        Metrics in the Prometheus text format.
      security: []
      responses:
        '200':
          description: The metrics.
          content: {text/plain: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /openapi.json:
    get:
      operationId: openapi_json
      tags: [Operations]
      summary: This document as JSON
      description: >-
        This document as JSON.
      security: []
      responses:
        '200':
          description: The document.
          content: {application/json: {schema: {type: object}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /openapi.yaml:
    get:
      operationId: openapi_yaml
      tags: [Operations]
      summary: This document as YAML
      description: >-
        This document as YAML.
      security: []
      responses:
        '200':
          description: The document.
          content: {application/yaml: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

  /links/{key}/{folder}/{name}:
    get:
      operationId: signed_link
      tags: [Operations]
      summary: Follow a signed link
      description: >-
        Serves one file to whoever holds its link, until the link expires. A file's `url` is such a link.
      security: []
      parameters:
        - $ref: '#/components/parameters/Key'
        - {name: folder, in: path, required: true, schema: {type: string}}
        - $ref: '#/components/parameters/FileName'
        - {name: exp, in: query, required: true, schema: {type: integer}}
        - {name: sig, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: The file's bytes. Ranges work.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        4XX: {$ref: '#/components/responses/Failure'}
        5XX: {$ref: '#/components/responses/Failure'}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The server's token, or a JWT from the configured OIDC issuer."}

  responses:
    Failure:
      description: The call failed.
      content: {application/json: {schema: {$ref: '#/components/schemas/Failure'}}}

  parameters:
    WorkspaceHeader: {name: X-Workspace, in: header, description: 'The workspace. Give this or ?workspace=.', schema: {$ref: '#/components/schemas/Name'}}
    WorkspaceQuery: {name: workspace, in: query, description: The workspace. Give this or X-Workspace., schema: {$ref: '#/components/schemas/Name'}}
    Key: {name: key, in: path, required: true, description: The workspace., schema: {$ref: '#/components/schemas/Name'}}
    FlowName: {name: name, in: path, required: true, schema: {$ref: '#/components/schemas/Name'}}
    FileName: {name: name, in: path, required: true, schema: {type: string}}
    Folder: {name: folder, in: path, required: true, schema: {$ref: '#/components/schemas/Folder'}}
    Site: {name: site, in: path, required: true, description: A host name., schema: {type: string}}
    RequestID: {name: id, in: path, required: true, description: A request's id from the network log., schema: {type: string}}
    Level: {name: level, in: query, description: The least severe level to list., schema: {$ref: '#/components/schemas/ConsoleLevel'}}
    Filter: {name: filter, in: query, description: Which requests to list., schema: {$ref: '#/components/schemas/NetworkFilter'}}
    Pages: {name: pages, in: query, description: How many navigations back to read., schema: {type: integer, minimum: 1, maximum: 5, default: 1}}
    Before: {name: before, in: query, description: Only rows older than this seq. An answer's `older` holds it., schema: {type: integer, minimum: 1}}
    Part: {name: part, in: query, schema: {$ref: '#/components/schemas/BodyPart'}}
    MaxChars: {name: max_chars, in: query, schema: {$ref: '#/components/schemas/MaxChars'}}
    Offset: {name: offset, in: query, schema: {$ref: '#/components/schemas/Offset'}}

  schemas:
    # Failures

    Failure:
      type: object
      required: [error, code, retryable]
      properties:
        error: {type: string, description: What happened and what to do next.}
        code: {$ref: '#/components/schemas/ErrorCode'}
        retryable: {type: boolean, description: 'Nothing was done, and the same call may work later.'}
    ErrorCode:
      type: string
      enum: [invalid_argument, no_session, not_found, ambiguous, not_actionable, stale_ref, dialog_open, timeout,
        script_error, assertion_failed, navigation_failed, page_crashed, unauthorized, forbidden, conflict, busy,
        too_large, cancelled, browser_lost, outcome_unknown, backend_unavailable, storage_failed, internal]
      x-enum-descriptions:
        - An argument is missing, unknown or wrong.
        - The workspace has no browser. Pass a url, or call open_session.
        - No such element, file, flow, request or route.
        - Several visible elements match. The error lists their refs.
        - The element is hidden, disabled, read-only, moving or covered.
        - The ref's element has left the page.
        - A dialog is waiting for the dialog tool.
        - The page did not answer in time.
        - The script threw, or does not parse.
        - The condition did not come to hold.
        - The page could not be loaded.
        - The tab hung, crashed or closed itself.
        - The credential is missing or not valid.
        - The caller may not do this.
        - The call clashes with what is stored or under way.
        - The workspace's queue, or the backend, is full.
        - The input is past a limit.
        - The caller left, or end_browser cut the call short.
        - The browser ended during the call. The action may have happened, and the next call reopens the browser.
        - The replica that ran the call stopped answering. The action may have happened.
        - No browser can be started, or Grid or Redis cannot be reached.
        - Stored data could not be read or written. Nothing stored was lost.
        - A fault in browserflow. The server's log has the cause.

    # Arguments

    Name: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$'}
    Filename: {type: string, maxLength: 255}
    Pixels: {type: integer, minimum: 1, maximum: 10000}
    Seconds: {type: number, minimum: 0.1, maximum: 300}
    WaitTimeout: {type: number, minimum: 0, maximum: 300, default: 5}
    MaxChars: {type: integer, minimum: 1, maximum: 1000000, default: 20000}
    Offset: {type: integer, minimum: 0}
    VisitURL: {type: string, description: Visit this first.}
    BrowserKind: {type: string, enum: [chrome, firefox]}
    PointerAction: {type: string, enum: [click, double_click, right_click, hover, scroll_to, scroll, check, uncheck]}
    Modifier: {type: string, enum: [Alt, Control, Meta, Shift]}
    Folder: {type: string, enum: [screenshots, recordings, downloads]}
    ConsoleLevel: {type: string, enum: [all, warn, error], default: all}
    NetworkFilter: {type: string, enum: [all, xhr, failed], default: all}
    BodyPart: {type: string, enum: [response, request], default: response}
    Selector:
      type: object
      description: Exactly one of ref, role (with name), text, css and xpath.
      additionalProperties: false
      x-go-type-skip-optional-pointer: false
      properties:
        ref: {type: string, description: 'From an outline, such as e3.'}
        role: {type: string, description: An ARIA role.}
        name: {type: string, description: The accessible name. A whole match wins over a partial one.}
        text: {type: string, description: Visible text. A whole match wins over a partial one.}
        css: {type: string}
        xpath: {type: string}
        nth: {type: integer, minimum: 0, description: 'Which match, from 0.', x-go-type-skip-optional-pointer: false}
    Point:
      type: object
      additionalProperties: false
      x-go-type-skip-optional-pointer: false
      required: [x, 'y']
      properties:
        x: {type: number, description: CSS pixels from the viewport's left edge.}
        'y': {type: number, description: CSS pixels from the viewport's top edge.}
    SecretRef:
      type: object
      additionalProperties: false
      x-go-type-skip-optional-pointer: false
      required: [name, key]
      properties:
        name: {type: string}
        key: {type: string}
    FormField:
      type: object
      description: A selector, with exactly one of text, secret and checked.
      additionalProperties: false
      required: [selector]
      properties:
        selector: {$ref: '#/components/schemas/Selector'}
        text: {type: string, x-go-type-skip-optional-pointer: false}
        secret: {$ref: '#/components/schemas/SecretRef'}
        checked: {type: boolean, x-go-type-skip-optional-pointer: false}
    Steps: {type: array, minItems: 1, maxItems: 500, items: {$ref: '#/components/schemas/Step'}}
    Step:
      type: object
      additionalProperties: false
      required: [tool]
      properties:
        tool: {type: string}
        args: {type: object, description: The tool's arguments.}
        id: {type: string, description: 'Names the result, for ${steps.ID.text}.'}
        note: {type: string}
        onError: {type: string, enum: [abort, continue], x-go-type-name: OnError}
        retries: {type: integer, minimum: 0, maximum: 10}
        return: {type: boolean, description: Put the step's result in the report.}
    RunOptions:
      type: object
      additionalProperties: false
      properties:
        params: {type: object}
        verbose: {type: boolean}

    # Arguments of the tools that have no route

    ListResourcesArgs:
      type: object
      description: List the URIs that read_resource reads.
      additionalProperties: false
    ReadResourceArgs:
      type: object
      description: Read a URI, such as workspace://console?level=error, workspace://network?filter=failed or a file.
      additionalProperties: false
      required: [uri]
      properties:
        uri: {type: string}
        max_chars: {$ref: '#/components/schemas/MaxChars'}
        offset: {$ref: '#/components/schemas/Offset'}
    ShowArgs:
      type: object
      description: Draw a resource for the person to see.
      additionalProperties: false
      required: [uri]
      properties:
        uri: {type: string}
    LookArgs:
      type: object
      description: Report what the steps of a run changed.
      additionalProperties: false

    # Results of page calls

    Report:
      type: object
      description: What a call did to the page. Fields that do not apply are left out.
      properties:
        url: {type: string, description: Given when it changed.}
        title: {type: string, description: Given when it changed.}
        status: {type: integer, description: An HTTP status of 400 or more on a navigation.}
        changed: {type: string, description: 'The outline lines that are new or different, at most 2,000 characters.'}
        more: {type: integer, description: How many changed lines were left out.}
        settled: {type: boolean, description: False when the page was still busy as the call gave up waiting., x-go-type-skip-optional-pointer: false}
        warning: {type: string, description: Something that did not go as asked.}
        page: {$ref: '#/components/schemas/PageHint'}
        dialog: {$ref: '#/components/schemas/OpenDialog'}
        opened_tabs: {type: array, description: New tabs. They are not switched to., items: {$ref: '#/components/schemas/Tab'}}
        downloads: {type: array, description: The URIs of downloaded files., items: {type: string}}
        reopened: {$ref: '#/components/schemas/Reopened'}
    PageHint:
      type: object
      description: With capture on, the errors that this call caused.
      x-go-type-skip-optional-pointer: false
      required: [errors, failed_requests, see]
      properties:
        errors: {type: integer}
        failed_requests: {type: integer}
        earlier: {$ref: '#/components/schemas/ErrorCounts'}
        see: {type: string, description: The URI to read next.}
    ErrorCounts:
      type: object
      description: Errors that landed between calls.
      x-go-type-skip-optional-pointer: false
      required: [errors, failed_requests]
      properties:
        errors: {type: integer}
        failed_requests: {type: integer}
    OpenDialog:
      type: object
      description: A dialog that waits for the dialog tool.
      x-go-type-skip-optional-pointer: false
      required: [type, message]
      properties:
        type: {type: string}
        message: {type: string}
    Tab:
      type: object
      required: [index, url]
      properties:
        index: {type: integer}
        url: {type: string}
        title: {type: string}
        current: {type: boolean}
    Reopened:
      type: object
      description: The browser had ended, so this call opened another at the last URL.
      x-go-type-skip-optional-pointer: false
      required: [cause]
      properties:
        cause: {type: string}
    Paging:
      type: object
      properties:
        truncated: {type: boolean}
        next_offset: {type: integer, description: The offset that reads on.}
    ActionResult:
      allOf: [{$ref: '#/components/schemas/Report'}, {type: object}]
    OpenResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [browser]
          properties:
            browser: {$ref: '#/components/schemas/BrowserKind'}
            capture: {type: boolean}
            recording: {type: boolean}
            restored: {type: array, description: The sites whose saved data was restored., items: {type: string}}
    EndResult:
      type: object
      required: [ended]
      properties:
        ended: {type: boolean, description: False when there was no browser.}
        recording: {type: string, description: The URI of the session's video.}
    WriteResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          properties:
            value: {type: string, description: What the field holds. Never a password or a secret., x-go-type-skip-optional-pointer: false}
    FillFormResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [filled]
          properties:
            filled: {type: integer, description: How many fields were filled. `warning` names any that hold something else.}
    UploadResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [uploaded]
          properties:
            uploaded: {type: array, description: The file names that the page got., items: {type: string}}
    TabResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [tabs]
          properties:
            tabs: {type: array, items: {$ref: '#/components/schemas/Tab'}}
    ResizeResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [width, height]
          properties:
            width: {type: integer}
            height: {type: integer}
    OutlineResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - {$ref: '#/components/schemas/Paging'}
        - type: object
          required: [outline, total]
          properties:
            outline: {type: string}
            total: {type: integer, description: How many lines the whole outline has.}
    ExtractResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - {$ref: '#/components/schemas/Paging'}
        - type: object
          properties:
            text: {type: string, x-go-type-skip-optional-pointer: false}
            items: {type: array, description: 'With all, one text a match. offset then counts items.', items: {type: string}}
    ScriptResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          properties:
            result: {description: What the script returned., x-go-type: jsontext.Value, x-go-type-import: {path: encoding/json/jsontext}}
            truncated: {type: boolean}
            note: {type: string, description: How to get what was cut.}
    AssertResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [asserted]
          properties:
            asserted: {type: boolean}
    ScreenshotResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [image, width, height]
          properties:
            image: {type: string, format: byte, description: 'Base64. Over MCP, an image block.'}
            scale: {type: number, description: 'Over MCP, the factor by which a large image block was shrunk.'}
            width: {type: integer}
            height: {type: integer}
            file: {$ref: '#/components/schemas/File'}
    PrintResult:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          properties:
            file: {$ref: '#/components/schemas/File'}

    # Workspaces

    Principal:
      type: object
      required: [kind]
      properties:
        kind: {type: string, description: admin or oidc.}
        subject: {type: string}
        username: {type: string}
        admin: {type: boolean}
    SessionSettings:
      type: object
      description: How a session opens. A reopen uses the same.
      properties:
        browser: {$ref: '#/components/schemas/BrowserKind'}
        version: {type: string}
        width: {type: integer}
        height: {type: integer}
        headless: {type: boolean, x-go-type-skip-optional-pointer: false}
        locale: {type: string}
        timezone: {type: string}
        user_agent: {type: string}
        insecure: {type: boolean}
        capture: {type: boolean}
        record: {type: boolean}
        restore_site_data: {type: boolean, x-go-type-skip-optional-pointer: false}
        page_load_timeout: {type: number}
        script_timeout: {type: number}
    Summary:
      type: object
      required: [workspace, live, capture, capturing, recording]
      properties:
        workspace: {type: string}
        live: {type: boolean, description: A session is open.}
        browser: {$ref: '#/components/schemas/BrowserKind'}
        version: {type: string}
        url: {type: string}
        title: {type: string}
        capture: {type: boolean, description: Capture was asked for.}
        capturing: {type: boolean, description: Entries are coming in now.}
        recording: {type: boolean}
        grid_timeout: {type: integer, description: Seconds that a session may sit idle.}
        owner: {type: string}
        opened_at: {type: string, format: date-time}
        used_at: {type: string, format: date-time}
        problem: {type: string, description: Why the stored record cannot be read.}
    Current:
      allOf:
        - {$ref: '#/components/schemas/Summary'}
        - type: object
          required: [backend, settings, principal]
          properties:
            backend: {type: string, description: local or grid.}
            tabs: {type: array, items: {$ref: '#/components/schemas/Tab'}}
            settings: {$ref: '#/components/schemas/SessionSettings'}
            principal: {$ref: '#/components/schemas/Principal'}
    Deleted:
      type: object
      required: [deleted]
      properties:
        deleted: {type: boolean, description: False when there was nothing to delete.}

    # Capture

    CaptureState:
      type: object
      required: [capture]
      properties:
        capture: {type: boolean}
        how: {type: string, description: How to turn capture on.}
        total: {type: integer, description: How many kept rows match.}
        omitted: {type: integer, description: How many older matching rows did not fit.}
        older: {type: string, description: The URI that lists them.}
        not_kept: {type: object, description: 'Rows counted and not kept, by kind.', additionalProperties: {type: integer}}
    ConsoleLog:
      allOf:
        - {$ref: '#/components/schemas/CaptureState'}
        - type: object
          properties:
            entries: {type: array, description: Oldest first., items: {$ref: '#/components/schemas/ConsoleEntry'}}
    ConsoleEntry:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [seq, level, text]
      properties:
        seq: {type: integer}
        at: {type: string, format: date-time}
        level: {type: string, description: 'debug, info, warn or error.'}
        type: {type: string, description: '`exception` for an uncaught one.'}
        text: {type: string}
        source: {type: string, description: 'URL and line, as url:line.'}
        stack: {type: array, description: An exception's first frames., items: {type: string}}
        from: {type: string, description: '`iframe` or `worker`, when not the page itself.'}
    NetworkLog:
      allOf:
        - {$ref: '#/components/schemas/CaptureState'}
        - type: object
          properties:
            requests: {type: array, description: Newest first., items: {$ref: '#/components/schemas/Request'}}
    Request:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [id, seq, method, url]
      properties:
        id: {type: string}
        seq: {type: integer}
        at: {type: string, format: date-time}
        method: {type: string}
        url: {type: string}
        status: {type: integer}
        type: {type: string, description: 'document, fetch, xhr, script, image and so on.'}
        mime: {type: string}
        size: {type: integer}
        took_ms: {type: number}
        failed: {type: boolean}
        error: {type: string}
        pending: {type: boolean}
        cached: {type: boolean}
        from: {type: string, description: '`iframe` or `worker`, when not the page itself.'}
    Header:
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: string}
    RequestDetail:
      allOf:
        - {$ref: '#/components/schemas/Request'}
        - type: object
          properties:
            status_text: {type: string}
            request_headers: {type: array, items: {$ref: '#/components/schemas/Header'}}
            response_headers: {type: array, items: {$ref: '#/components/schemas/Header'}}
            headers_dropped: {type: integer}
    BodyResult:
      allOf:
        - {$ref: '#/components/schemas/Paging'}
        - type: object
          required: [id, method, url]
          properties:
            id: {type: string}
            method: {type: string}
            url: {type: string}
            status: {type: integer}
            mime: {type: string}
            size: {type: integer}
            binary: {type: boolean, description: 'The body is not text, so only its type and size are given.'}
            text: {type: string, x-go-type-skip-optional-pointer: false}
    TailEvent:
      type: object
      properties:
        entry: {$ref: '#/components/schemas/ConsoleEntry'}
        request: {$ref: '#/components/schemas/Request'}
        dropped: {type: integer, description: Rows lost because the reader fell behind.}

    # Files

    File:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [name, uri, size, content_type]
      properties:
        name: {type: string}
        uri: {type: string}
        size: {type: integer, format: int64}
        content_type: {type: string}
        created: {type: string, format: date-time}
        url: {type: string, description: A signed link that expires. Only `serve` gives one.}
        path: {type: string, description: Where the file is on this computer. Only `mcp` and `run` give it.}
    FileResult:
      type: object
      required: [file]
      properties:
        file: {$ref: '#/components/schemas/File'}
    FileList:
      type: object
      required: [uri, count, files]
      properties:
        uri: {type: string}
        count: {type: integer}
        folders: {type: array, items: {$ref: '#/components/schemas/FolderCount'}}
        files: {type: array, description: Newest first., items: {$ref: '#/components/schemas/File'}}
    FolderCount:
      type: object
      required: [name, uri, count]
      properties:
        name: {$ref: '#/components/schemas/Folder'}
        uri: {type: string}
        count: {type: integer}

    # Site data

    SiteDataSaved:
      allOf:
        - {$ref: '#/components/schemas/Report'}
        - type: object
          required: [cookies, sites, uri]
          properties:
            cookies: {type: integer}
            sites: {type: array, items: {type: string}}
            skipped: {type: array, description: 'What could not be saved, and why.', items: {type: string}}
            uri: {type: string}
    SiteList:
      type: object
      required: [sites]
      properties:
        saved_at: {type: string, format: date-time}
        sites: {type: array, items: {$ref: '#/components/schemas/SiteCounts'}}
    SiteCounts:
      type: object
      required: [site, uri, cookies, local_storage, session_storage, indexed_db]
      properties:
        site: {type: string}
        uri: {type: string}
        cookies: {type: integer}
        local_storage: {type: integer}
        session_storage: {type: integer}
        indexed_db: {type: integer, description: Counts databases.}
    SiteDetail:
      type: object
      required: [site, cookies, storage]
      properties:
        site: {type: string}
        cookies: {type: array, items: {$ref: '#/components/schemas/Cookie'}}
        storage: {type: array, items: {$ref: '#/components/schemas/OriginStorage'}}
    Cookie:
      type: object
      required: [name, value, domain, path]
      properties:
        name: {type: string}
        value: {type: string}
        domain: {type: string}
        path: {type: string}
        expiry: {type: integer, format: int64, description: Seconds since 1970.}
        http_only: {type: boolean}
        secure: {type: boolean}
        same_site: {type: string}
        partition: {type: string, description: The top-level site to which a partitioned cookie is confined.}
        cross_site: {type: boolean, description: The partitioned cookie belongs to another site's frame.}
    OriginStorage:
      type: object
      required: [origin]
      properties:
        origin: {type: string}
        local_storage: {type: object, additionalProperties: {type: string}}
        session_storage: {type: object, additionalProperties: {type: string}}
        indexed_db: {type: object, description: Databases by name., additionalProperties: {type: string}}
    History:
      type: object
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: '#/components/schemas/Visit'}}
    Visit:
      type: object
      required: [origin, url, at]
      properties:
        origin: {type: string}
        url: {type: string}
        title: {type: string}
        at: {type: string, format: date-time}

    # Flows and secrets

    FlowProblem:
      type: object
      required: [message]
      properties:
        line: {type: integer}
        message: {type: string}
    FlowSummary:
      type: object
      required: [name, uri]
      properties:
        name: {type: string}
        uri: {type: string}
        description: {type: string}
        parameters: {type: object}
        step_count: {type: integer}
        shared: {type: boolean, description: It is in the shared library.}
        broken: {type: boolean}
        problems: {type: array, items: {$ref: '#/components/schemas/FlowProblem'}}
    FlowList:
      type: object
      required: [count, flows]
      properties:
        count: {type: integer}
        flows: {type: array, items: {$ref: '#/components/schemas/FlowSummary'}}
    FlowRevision:
      type: string
      description: Identifies the text of a flow's file. Only the admin API gives it.
    FlowDetail:
      allOf:
        - {$ref: '#/components/schemas/FlowSummary'}
        - type: object
          properties:
            timeout: {type: number}
            steps: {type: array, items: {$ref: '#/components/schemas/Step'}}
            yaml: {type: string, description: The file's text. Only the admin API gives it.}
            revision: {$ref: '#/components/schemas/FlowRevision'}
    FlowSaved:
      allOf:
        - {$ref: '#/components/schemas/FlowSummary'}
        - type: object
          required: [saved]
          properties:
            revision: {$ref: '#/components/schemas/FlowRevision'}
            saved: {type: boolean}
            steps: {type: array, description: The steps that last_calls made., items: {$ref: '#/components/schemas/Step'}}
            warnings: {type: array, items: {type: string}}
    FlowMoved:
      type: object
      required: [name, to]
      properties:
        name: {type: string}
        to: {type: string}
    RunReport:
      description: A run's report is a result even when the run failed.
      allOf:
        - type: object
          required: [status, steps_run, steps_total, steps]
          properties:
            flow: {type: string}
            status: {$ref: '#/components/schemas/RunStatus'}
            steps_run: {type: integer}
            steps_total: {type: integer}
            steps: {type: array, items: {$ref: '#/components/schemas/StepReport'}}
            screenshot: {type: string, description: The URI of a picture of the page where the run failed.}
            url: {type: string}
            title: {type: string}
            changed: {type: string}
            more: {type: integer}
            page: {$ref: '#/components/schemas/PageHint'}
            dialog: {$ref: '#/components/schemas/OpenDialog'}
            opened_tabs: {type: array, items: {$ref: '#/components/schemas/Tab'}}
            downloads: {type: array, items: {type: string}}
            reopened: {$ref: '#/components/schemas/Reopened'}
    RunStatus: {type: string, enum: [ok, failed]}
    StepReport:
      type: object
      required: ['n', tool, ok, ms]
      properties:
        'n': {type: integer, description: From 1.}
        tool: {type: string}
        id: {type: string}
        note: {type: string}
        ok: {type: boolean}
        ms: {type: integer}
        error: {type: string}
        code: {$ref: '#/components/schemas/ErrorCode'}
        warning: {type: string}
        result: {description: 'With return or verbose, the step''s result.', x-go-type: jsontext.Value, x-go-type-import: {path: encoding/json/jsontext}}
    JSONSchema: {type: object, description: A JSON Schema.}
    SecretList:
      type: object
      required: [count, secrets]
      properties:
        count: {type: integer}
        secrets: {type: array, items: {$ref: '#/components/schemas/SecretSummary'}}
    SecretSummary:
      type: object
      required: [name, keys, allowed_urls]
      properties:
        name: {type: string}
        description: {type: string}
        keys: {type: array, items: {type: string}}
        allowed_urls: {type: array, description: With none it can be typed nowhere., items: {type: string}}
        roles: {type: array, description: The roles whose OIDC callers may use it., items: {type: string}}
        allow_scripts: {type: boolean}
        problems: {type: array, items: {type: string}}

    # Resources through tools

    Document:
      type: object
      required: [text]
      properties:
        text: {type: string}
    ResourceList:
      type: object
      required: [resources]
      properties:
        resources: {type: array, items: {$ref: '#/components/schemas/ResourceRow'}}
    ResourceRow:
      type: object
      required: [description]
      properties:
        uri: {type: string}
        uri_template: {type: string}
        description: {type: string}
    ResourceContent:
      description: A JSON resource that fits is returned as it is. Any other comes in this form.
      allOf:
        - {$ref: '#/components/schemas/Paging'}
        - type: object
          properties:
            file: {$ref: '#/components/schemas/File'}
            text: {type: string, x-go-type-skip-optional-pointer: false}
            image: {type: string, format: byte}
            json: {x-go-type: jsontext.Value, x-go-type-import: {path: encoding/json/jsontext}, x-oapi-codegen-extra-tags: {json: ',embed'}}
    Shown:
      type: object
      required: [component, uri, data]
      properties:
        component: {type: string, description: The resource's view.}
        uri: {type: string}
        data: {description: The resource., x-go-type: jsontext.Value, x-go-type-import: {path: encoding/json/jsontext}}

    # Admin and operations

    WorkspaceList:
      type: object
      required: [workspaces]
      properties:
        workspaces: {type: array, items: {$ref: '#/components/schemas/WorkspaceRow'}}
    WorkspaceRow:
      allOf:
        - {$ref: '#/components/schemas/Summary'}
        - type: object
          required: [key, name]
          properties:
            key: {type: string, description: Addresses the workspace in this API.}
            name: {type: string}
    WorkspaceEvent:
      type: object
      required: [kind]
      properties:
        kind: {type: string, description: 'session.opened, session.ended, call.finished, or ready: first, and whenever the list should be read again.'}
        workspace: {type: string}
        row: {$ref: '#/components/schemas/WorkspaceRow'}
        call: {$ref: '#/components/schemas/CallRecord'}
    Activity:
      type: object
      required: [calls]
      properties:
        calls: {type: array, items: {$ref: '#/components/schemas/CallRecord'}}
    CallRecord:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [at, tool, surface, outcome, ms]
      properties:
        at: {type: string, format: date-time}
        tool: {type: string}
        surface: {type: string}
        outcome: {type: string, description: 'ok, 4xx or 5xx.'}
        code: {type: string}
        ms: {type: number}
        errors: {type: integer}
        failed_requests: {type: integer}
    Picture:
      type: object
      properties:
        image: {type: string, format: byte, description: A JPEG. Left out when the session is not in use.}
        at: {type: string, format: date-time}
    SettingList:
      type: object
      required: [settings]
      properties:
        settings: {type: array, items: {$ref: '#/components/schemas/Setting'}}
    Setting:
      type: object
      required: [key, value, source]
      properties:
        key: {type: string}
        value: {type: string}
        source: {type: string, description: 'default, file, env or flag.'}
        help: {type: string}
    Probe:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Readiness:
      type: object
      required: [status, backend, store]
      properties:
        status: {type: string, description: ok or degraded.}
        backend: {type: string}
        store: {type: string}
        browsers: {type: integer, description: Live sessions on the backend.}
        slots: {type: integer}
        error: {type: string}
    Status:
      allOf:
        - {$ref: '#/components/schemas/Readiness'}
        - type: object
          required: [version, principal]
          properties:
            version: {type: string}
            principal: {$ref: '#/components/schemas/Principal'}
    Info:
      type: object
      required: [name, version, mount, mcp, backend]
      properties:
        name: {type: string}
        version: {type: string}
        mount: {type: string}
        mcp: {type: string}
        backend: {type: string}
        oidc: {$ref: '#/components/schemas/SignIn'}
    SignIn:
      type: object
      description: Where the admin UI signs people in.
      x-go-type-skip-optional-pointer: false
      required: [issuer, client_id]
      properties:
        issuer: {type: string}
        client_id: {type: string}
        audience: {type: string}
        scopes: {type: array, items: {type: string}}
        authorization_endpoint: {type: string}
        token_endpoint: {type: string}

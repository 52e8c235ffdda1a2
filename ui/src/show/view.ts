import type * as api from '../api/schema.gen.ts';

/** The data of each `view` in capabilities.yaml. */
interface Data {
  context: api.Current;
  console: api.ConsoleLog;
  network: api.NetworkLog;
  request: api.RequestDetail;
  files: api.FileList;
  folder: api.FileList;
  file: api.File;
  sites: api.SiteList;
  site: api.SiteDetail;
  flows: api.FlowList;
  flow: api.FlowDetail;
  secrets: api.SecretList;
  document: api.Document | api.JSONSchema;
}

/** api.Shown, with its data typed by its component. */
export type View = { [Name in keyof Data]: { component: Name; uri: string; data: Data[Name] } }[keyof Data];

export function titleOf({ component, uri, data }: View): string {
  switch (component) {
    case 'context':
      return data.workspace;
    case 'request':
      return `Request ${data.id}`;
    case 'file':
    case 'flow':
      return data.name;
    case 'site':
      return data.site;
    default: {
      const name = uri.replace(/\?.*/, '').replace(/.*\//, '').replace('-', ' ');
      return name.charAt(0).toUpperCase() + name.slice(1);
    }
  }
}

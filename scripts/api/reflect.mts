import { Application, LogLevel, type ProjectReflection, TSConfigReader, type TypeDocOptions } from 'typedoc';
import type { PluginOptions } from 'typedoc-plugin-markdown';

const OPTIONS: TypeDocOptions & PluginOptions = {
  entryPoints: ['src/index.ts', 'src/sql/index.ts', 'src/snowflake/index.ts', 'src/testing/index.ts'],
  tsconfig: 'tsconfig.build.json',
  plugin: ['typedoc-plugin-markdown'],
  name: 'API reference',
  readme: 'none',
  logLevel: 'Error',
  intentionallyNotExported: ['FunctionPath'],
  // A `@default` is a sentence here, not code.
  jsDocCompatibility: { defaultTag: false },
  skipErrorChecking: true,
  disableSources: true,
  excludeExternals: true,
  excludeInternal: true,
  excludeProtected: true,
  sort: ['kind', 'required-first', 'source-order'],
  router: 'module',
  entryFileName: 'README',
  hideBreadcrumbs: true,
  hidePageHeader: true,
  expandParameters: true,
  expandObjects: true,
  parametersFormat: 'table',
  classPropertiesFormat: 'table',
  interfacePropertiesFormat: 'table',
  typeDeclarationFormat: 'table',
  tableColumnSettings: { hideModifiers: true, hideInherited: true, hideOverrides: true, hideSources: true },
};

/** Sections that say nothing, or only what the signature above them says. */
const REDUNDANT = [
  /^#+ (Overrides|Inherited from|Implementation of|Implements|Returns)\n\n.+\n\n(?=[#*])/gm,
  /^#+ Parameters\n\n\| Parameter \| Type \|\n(\|.*\n)+\n/gm,
  /^#+ Constructors\n\n#/gm,
  /^\*\*\*\n\n/gm,
];

/** What TypeDoc sees of the four entry points, each named as the last part of its import path. */
export async function reflect(): Promise<{ typedoc: Application; project: ProjectReflection }> {
  const typedoc = await Application.bootstrapWithPlugins(OPTIONS, [new TSConfigReader()]);
  typedoc.renderer.on('endPage', (page) => {
    page.contents = REDUNDANT.reduce(
      (text, section) => text.replace(section, ''),
      page.contents ?? '',
    ).replaceAll('__namedParameters', 'options');
  });
  const project = await typedoc.convert();
  if (!project) throw new Error('TypeDoc could not read the sources');
  for (const entry of project.children ?? []) entry.name = entry.name.replace(/^index$/, 'constructs');
  // Reading warns of internal members, which are then left out. Only what follows is worth a warning.
  typedoc.logger.level = LogLevel.Warn;
  typedoc.logger.resetWarnings();
  return { typedoc, project };
}

import { ProjectService } from '@cdktf/provider-google/lib/project-service';
import { Construct } from 'constructs';
import { placement, type ResourceProps } from './support/resource-props';
import { checkEach, checkFormat, checkListed, type Format, PROJECT } from './support/validation';
import { idFor } from './support/naming';
import { distinct } from './support/tokens';

const SERVICE: Format = {
  pattern: /^[a-z][a-z0-9-]*(\.[a-z0-9-]+)+$/,
  fix: 'Give the full name of a service, such as "pubsub.googleapis.com".',
};

export interface ProjectApisProps extends Pick<ResourceProps, 'project' | 'provider' | 'dependsOn'> {
  /** Service names, such as `pubsub.googleapis.com`. */
  readonly services: readonly string[];
}

/** Enables APIs in a project. Destroying it leaves them on, since others may have come to rely on them. */
export class ProjectApis extends Construct {
  /** Pass these as `dependsOn` to whatever needs the APIs. */
  readonly services: readonly ProjectService[];

  constructor(scope: Construct, id: string, props: ProjectApisProps) {
    super(scope, id);
    checkFormat(this, 'project', props.project, PROJECT);
    checkEach(this, 'services', props.services, SERVICE);
    checkListed(this, 'services', props.services);
    this.services = distinct(this, props.services).map(
      (service) =>
        new ProjectService(this, idFor(this, service.replace(/\.googleapis\.com$/, '')), {
          ...placement(props),
          service,
          disableOnDestroy: false,
        }),
    );
  }
}

import type { Binding, Cloud } from '../core/cloud';
import type { Handler } from '../core/http';

/** Serves `getIamPolicy` and `setIamPolicy` for the resources of a path, such as `/v1/projects/{p}/topics/{t}`. */
export function servePolicies(cloud: Cloud, pattern: string, permissionPrefix: string): void {
  const resourceOf = (path: string): string => path.replace(/^\/v\d+\/|:\w+$/g, '');
  const get: Handler = (request) => {
    request.require(`${permissionPrefix}.getIamPolicy`, resourceOf(request.path));
    return { bindings: cloud.access.bindings(resourceOf(request.path)) };
  };
  cloud.route('GET', `${pattern}:getIamPolicy`, get);
  cloud.route('POST', `${pattern}:getIamPolicy`, get);
  cloud.route('POST', `${pattern}:setIamPolicy`, (request) => {
    request.require(`${permissionPrefix}.setIamPolicy`, resourceOf(request.path));
    const bindings = request.json<{ policy: { bindings?: Binding[] } }>().policy?.bindings ?? [];
    cloud.access.setBindings(resourceOf(request.path), bindings);
    return { bindings };
  });
}

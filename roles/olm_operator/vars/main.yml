---
_olm_operator_connection: >-
  {{ {'kubeconfig': olm_operator_kubeconfig, 'context': olm_operator_context}
     | dict2items | selectattr('value') | items2dict }}
_olm_operator_checking: "{{ _olm_operator_probe is skipped }}"
_olm_operator_unwritten: >-
  {{ _olm_operator_namespace is changed or _olm_operator_group is changed or _olm_operator_applied is changed }}

# What is asked for. OLM knows a release by its CSV's name; the version says which releases come before it.
_olm_operator_csv: >-
  {{ olm_operator_csv or (olm_operator_package ~ '.v' ~ _olm_operator_version if olm_operator_version else '') }}
_olm_operator_version: >-
  {{ olm_operator_version | string | regex_replace('^v', '') if olm_operator_version
     else olm_operator_csv | regex_replace('^.*?[.-]v?(?=[0-9]+[.][0-9]+[.][0-9]+)', '') }}
_olm_operator_watched: "{{ [olm_operator_target_namespaces] | flatten | select | list }}"

# The Subscription. A second one for the same package would stop all resolution in the namespace.
_olm_operator_before: >-
  {{ _olm_operator_subscriptions.resources | selectattr('spec.name', 'eq', olm_operator_package)
     | first | default({}) }}
_olm_operator_name: "{{ _olm_operator_before.metadata.name | default(olm_operator_package) }}"
_olm_operator_approval: >-
  {{ olm_operator_approval
     or ('Manual' if _olm_operator_csv else _olm_operator_before.spec.installPlanApproval | default('Automatic')) }}
_olm_operator_spec: >-
  {{ {'name': olm_operator_package, 'source': olm_operator_source, 'sourceNamespace': olm_operator_source_namespace,
      'channel': olm_operator_channel | default(_olm_operator_before.spec.channel | default(''), true) | string,
      'startingCSV': _olm_operator_csv, 'installPlanApproval': _olm_operator_approval, 'config': olm_operator_config}
     | dict2items | selectattr('value') | items2dict }}

# How far the Subscription is. Without a version, any that is installed will do.
_olm_operator_reached: >-
  {{ _olm_operator_status.installedCSV is defined and _olm_operator_csv in ['', _olm_operator_status.installedCSV] }}
_olm_operator_unreached: "{{ _olm_operator_approval == 'Manual' and not _olm_operator_reached }}"
_olm_operator_offered: >-
  {{ _olm_operator_status.installPlanRef is defined
     and _olm_operator_status.currentCSV | default('') not in ['', _olm_operator_status.installedCSV | default('')] }}
# CEL for "reached or offered", for OLM's refusals that seldom heal, and for why there is no plan.
_olm_operator_decided: >-
  has(status.installedCSV) && {{ _olm_operator_csv | to_json }} in ['', status.installedCSV]
  || has(status.installPlanRef) && !(status.?currentCSV.orValue('') in ['', status.?installedCSV.orValue('')])
_olm_operator_objects: >-
  status.?conditions.orValue([]).exists(c, c.status == 'True'
  && c.?reason.orValue('') in ['ConstraintsNotSatisfiable', 'BundleUnpackFailed'])
_olm_operator_complaint: >-
  (['OLM has made no plan for ' + {{ (_olm_operator_csv or olm_operator_package) | to_json }}]
  + (has(status.installedCSV) ? [status.installedCSV + ' is installed'] : [])
  + status.?conditions.orValue([]).filter(c, c.status == 'True' && has(c.message)).map(c, c.type + ': ' + c.message)
  ).join('; ')

# The plan. It serves the whole namespace, and has a step that subscribes to each new dependency.
_olm_operator_plan: "{{ _olm_operator_plans.resources | first | default({}) }}"
_olm_operator_steps: "{{ _olm_operator_plan.status.plan | default([]) }}"
# Each CSV's package and version. A step's manifest is the CSV, or for a bundle image a pointer with its properties.
_olm_operator_bundles: >-
  {%- set bundles = {} -%}
  {%- for step in _olm_operator_steps | selectattr('resource.kind', 'eq', 'ClusterServiceVersion') -%}
  {%-   set manifest = step.resource.manifest | default('{}', true) | from_json -%}
  {%-   set properties = (manifest.properties | default('{}', true) | from_json).properties | default([]) -%}
  {%-   set packages = properties | selectattr('type', 'eq', 'olm.package') | map(attribute='value') | list -%}
  {%-   set _ = bundles.update({step.resource.name:
          packages[0] if packages else {'version': manifest.spec.version | default('')}}) -%}
  {%- endfor -%}
  {{ bundles }}
_olm_operator_strangers: >-
  {%- set allowed, strangers = [olm_operator_approve_also] | flatten, [] -%}
  {%- set needed = _olm_operator_steps | selectattr('resource.kind', 'eq', 'Subscription')
        | map(attribute='resolving') -%}
  {%- for csv in _olm_operator_plan.spec.clusterServiceVersionNames
        | difference([_olm_operator_status.currentCSV] + needed | list + allowed) | sort -%}
  {%-   if _olm_operator_bundles[csv].packageName | default(csv) not in allowed -%}
  {%-     set _ = strangers.append(csv) -%}
  {%-   endif -%}
  {%- endfor -%}
  {{ strangers }}
_olm_operator_refusal: >-
  {%- set next = _olm_operator_status.currentCSV -%}
  {%- set next_version = _olm_operator_bundles[next].version | default('') -%}
  {%- if not _olm_operator_plan -%}
  it is gone, and OLM makes no other while the Subscription refers to it.
  {%- elif next not in _olm_operator_plan.spec.clusterServiceVersionNames -%}
  it does not install {{ next }}, which the Subscription waits for.
  {%- elif _olm_operator_csv not in ['', next]
        and not (next_version and next_version is version(_olm_operator_version, '<', version_type='semver')) -%}
  it installs {{ next }}, which is not {{ _olm_operator_csv }} and is not known to come before it.
  {%- elif _olm_operator_strangers and not _olm_operator_plan.spec.approved -%}
  it also installs {{ _olm_operator_strangers | join(', ') }}. To allow that, set olm_operator_approve_also.
  {%- endif -%}
_olm_operator_step_targets: >-
  {%- set targets = [
        {'kind': 'InstallPlan', 'name': _olm_operator_plan.metadata.name},
        {'kind': 'Subscription', 'name': _olm_operator_name,
         'expect': [{'path': '.status.installedCSV', 'equals': _olm_operator_status.currentCSV}]}] -%}
  {%- for csv in _olm_operator_plan.spec.clusterServiceVersionNames -%}
  {%-   set _ = targets.append({'kind': 'ClusterServiceVersion', 'name': csv}) -%}
  {%- endfor -%}
  {{ targets }}

# A Subscription may rest with an upgrade unapproved only at its startingCSV, so without a version the CSV stands
# for it. That one shows a change of config only after a moment.
_olm_operator_targets: >-
  {%- set subscription = {'kind': 'Subscription', 'name': _olm_operator_name} -%}
  {%- if _olm_operator_approval != 'Manual' -%}
  {{ [subscription] }}
  {%- elif _olm_operator_csv -%}
  {{ [subscription, {'kind': 'ClusterServiceVersion', 'name': _olm_operator_csv}] }}
  {%- else -%}
  {{ [{'kind': 'ClusterServiceVersion', 'name': _olm_operator_status.installedCSV,
       'stable_for': 10 if _olm_operator_before and _olm_operator_applied is changed else 0}] }}
  {%- endif -%}

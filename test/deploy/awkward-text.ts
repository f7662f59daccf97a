/** Text that Terraform, JSON or CDKTF could mistake for something else. */
export const AWKWARD_TEXT = 'costs ${price}, $${twice} or %{ if x }100%%{ "quoted" \\ \n 고객 1e5 ${';

"""What a policy is: its description, its network and how it chooses actions."""

"""What the parts say to each other, in terms that name no agent."""

"""The decision process: state, actions, reward, features and the policy."""
